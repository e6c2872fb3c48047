import { get, nowMs, poolPath } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { clock, duration, plural, share } from '../lib/format.js';
import { inBackground } from '../lib/redraw.js';
import { legend } from '../parts/meters.js';
import { empty, panel } from '../parts/panel.js';
import { ending } from './instances.js';

/**
 * @import { Job, JobEvent, Task, View } from '../lib/types.js'
 * @typedef {{instance: number, version: number, node?: string, startMs: number, endMs?: number,
 *     tone: string, ending?: string}} Attempt
 */

const LANES = 16;
const STORY_LINES = 6;

/**
 * A lane for each instance and a bar for each attempt, from the job's latest 1,000 events.
 *
 * @param {View} view
 * @param {Job} job
 * @param {Task[]} tasks
 */
export function timeline(view, job, tasks) {
  /** @type {JobEvent[]} */
  const events =
    inBackground('timeline', `${view.pool}/${job.jobId}`, job.endedMs ? 5000 : 2000, () =>
      get(poolPath(view.pool, 'events'), { jobId: job.jobId, limit: 1000 }),
    )?.events ?? [];
  const attempts = attemptsIn(events, tasks);
  const key = legend([
    ['busy', 'Running'],
    ['good', 'Succeeded'],
    ['bad', 'Failed'],
    ['quiet', 'Stopped'],
  ]);
  return panel(
    'Timeline',
    attempts.length > 0 && key,
    attempts.length ? lanes(job, attempts) : empty('No attempt has started.'),
    story(events),
  );
}

/**
 * Tasks fill in for attempts that were placed before the first of these events.
 *
 * @param {JobEvent[]} events
 * @param {Task[]} tasks
 */
function attemptsIn(events, tasks) {
  /** @type {Map<number, Attempt>} */
  const attempts = new Map();
  for (const task of tasks) {
    const { attemptId, instance, version, node, placedMs, endedMs, state } = task;
    if (attemptId === undefined || !placedMs) continue;
    const tone = endedMs ? endTone(state === 'failed', state) : 'busy';
    attempts.set(attemptId, {
      instance,
      version,
      node,
      startMs: placedMs,
      endMs: endedMs,
      tone,
      ending: ending(task),
    });
  }
  for (const { placed, attemptEnded: ended, node, timeMs } of events) {
    if (placed && !attempts.has(placed.attemptId)) {
      attempts.set(placed.attemptId, { ...placed, node, startMs: timeMs, tone: 'busy' });
    }
    const attempt = ended && attempts.get(ended.attemptId);
    if (attempt) {
      Object.assign(attempt, {
        endMs: timeMs,
        tone: endTone(ended.failure, ended.next),
        ending: ending(ended),
      });
    }
  }
  return [...attempts.values()].sort((a, b) => a.startMs - b.startMs);
}

/**
 * @param {boolean} failed
 * @param {string} nextState
 */
function endTone(failed, nextState) {
  if (failed) return 'bad';
  return nextState === 'succeeded' ? 'good' : 'quiet';
}

/**
 * @param {Job} job
 * @param {Attempt[]} attempts oldest first
 */
function lanes(job, attempts) {
  const latestFirst = [...new Set(attempts.map((attempt) => attempt.instance).reverse())];
  const ids = latestFirst.slice(0, LANES).sort((a, b) => a - b);
  const shown = attempts.filter((attempt) => ids.includes(attempt.instance));
  const now = nowMs();
  const startMs = shown[0].startMs;
  const endMs = Math.max(
    job.endedMs ?? now,
    startMs + 1,
    ...shown.map((attempt) => attempt.endMs ?? now),
  );
  const bar = (/** @type {Attempt} */ attempt) => {
    const lengthMs = (attempt.endMs ?? now) - attempt.startMs;
    const label = `v${attempt.version} on ${attempt.node}, ${duration(lengthMs)}, ${attempt.ending ?? 'running'}`;
    const style = {
      left: share(attempt.startMs - startMs, endMs - startMs),
      width: share(lengthMs, endMs - startMs),
    };
    return h(`span.attempt.${attempt.tone}`, { style, title: label }, label);
  };
  return h(
    'div.inset',
    { key: 'lanes' },
    ids.map((id) =>
      h(
        'div.lane',
        { key: String(id) },
        h('span.figures', {}, id),
        h('div', {}, shown.filter((attempt) => attempt.instance === id).map(bar)),
      ),
    ),
    h(
      'div.axis',
      { key: 'axis' },
      h('span', {}, clock(startMs)),
      h('span', {}, latestFirst.length > LANES && `the ${LANES} instances that started last`),
      h('span', {}, job.endedMs ? clock(endMs) : 'now'),
    ),
  );
}

/**
 * What has happened to the job as a whole.
 *
 * @param {JobEvent[]} events
 */
function story(events) {
  const lines = events.filter(inWords).slice(-STORY_LINES);
  return (
    lines.length > 0 &&
    h(
      'ol.story',
      { key: 'story' },
      lines.map((event) =>
        h('li', {}, h('time', {}, clock(event.timeMs)), h('span', {}, inWords(event))),
      ),
    )
  );
}

/** @param {JobEvent} event */
function inWords({ submitted, waiting, changed, update, ended }) {
  const say = (/** @type {string} */ what, /** @type {string} */ cause) =>
    cause ? `${what}: ${cause}` : what;
  if (submitted) return `submitted with ${plural(submitted.instances, 'instance')}`;
  if (waiting) return say(`waiting (${waiting.reason})`, waiting.message);
  if (changed)
    return say(changed.change + (changed.caller && ` by ${changed.caller}`), changed.message);
  if (update) return say(`update ${update.number} ${update.state}`, update.message);
  return ended ? say(ended.state, ended.message) : '';
}
