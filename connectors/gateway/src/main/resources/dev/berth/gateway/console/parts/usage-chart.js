import { nowMs } from '../lib/api.js';
import { h, svg } from '../lib/dom.js';
import { amount, clock, number, resourceLabel } from '../lib/format.js';

/** @import { UsageSample } from '../lib/types.js' */

const WIDTH = 600;
const HEIGHT = 100;
const SHORTEST_SPAN_MS = 10_000;
const LONGEST_SPAN_MS = 3_600_000;

/**
 * One resource's use as an area under the line of its capacity. Both hold until the next sample.
 *
 * @param {string} resource
 * @param {UsageSample[]} samples oldest first, and at least one
 */
export function usageChart(resource, samples) {
  const endMs = nowMs();
  const spanMs = Math.min(LONGEST_SPAN_MS, Math.max(SHORTEST_SPAN_MS, endMs - samples[0].timeMs));
  const top = Math.max(
    1,
    ...samples.flatMap(({ used, capacity }) => [used[resource] ?? 0, capacity[resource] ?? 0]),
  );
  const x = (/** @type {number} */ timeMs) =>
    (WIDTH * Math.max(0, Math.min(1, 1 - (endMs - timeMs) / spanMs))).toFixed(1);
  const y = (/** @type {number} */ value) => (HEIGHT * (1 - value / top)).toFixed(1);
  const steps = (/** @type {'used' | 'capacity'} */ series) => {
    const turns = samples.map(
      (sample) => `H${x(sample.timeMs)}V${y(sample[series][resource] ?? 0)}`,
    );
    return `M${x(samples[0].timeMs)},${HEIGHT}${turns.join('')}H${WIDTH}`;
  };

  const latest = samples[samples.length - 1];
  const used = latest.used[resource] ?? 0;
  const capacity = latest.capacity[resource] ?? 0;
  const figures = `${amount(resource, used)} of ${amount(resource, capacity)}`;
  const label = `${resourceLabel(resource)} in use over time, now ${figures}`;
  return h(
    'figure.usage',
    { key: resource },
    h(
      'figcaption',
      {},
      h('span', {}, resourceLabel(resource)),
      h('strong', {}, capacity ? `${number((100 * used) / capacity)}%` : '–'),
      h('span.muted', {}, figures),
    ),
    svg(
      'svg',
      {
        viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
        preserveAspectRatio: 'none',
        role: 'img',
        'aria-label': label,
      },
      svg('path.capacity', { d: steps('capacity') }),
      svg('path.area', { d: `${steps('used')}V${HEIGHT}Z` }),
      svg('path.line', { d: steps('used') }),
    ),
    h('div.axis', {}, h('span', {}, clock(endMs - spanMs)), h('span', {}, 'now')),
  );
}
