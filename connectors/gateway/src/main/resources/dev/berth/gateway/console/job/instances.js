import { nowMs } from '../lib/api.js';
import { toneOf } from '../lib/codes.js';
import { h } from '../lib/dom.js';
import { duration, number, plural } from '../lib/format.js';
import { here, href } from '../lib/route.js';
import { choice, pager } from '../parts/controls.js';
import { instanceCounts, instanceMeter, legend } from '../parts/meters.js';
import { badge, empty, panel, table } from '../parts/panel.js';
import { mayReadLogs } from './logs.js';

/** @import { Job, Task, TaskPage, View } from '../lib/types.js' */

const STATES = [
  'waiting',
  'preparing',
  'starting',
  'running',
  'stopping',
  'succeeded',
  'failed',
  'removed',
];

/**
 * @param {View} view
 * @param {Job} job
 * @param {TaskPage} page
 */
export function instances(view, job, { tasks, total, next }) {
  const { state, cursor } = view.query;
  const counts = legend(
    instanceCounts(job).map(([name, count]) => [toneOf(name), `${number(count)} ${name}`]),
  );
  const logLink = (/** @type {Task} */ { instance }) =>
    mayReadLogs(view, job) &&
    h(
      'a',
      {
        href: here({ instance }),
        'aria-label': `Logs of instance ${instance}`,
        onclick: () => document.querySelector('[aria-label=Logs]')?.scrollIntoView(),
      },
      'Logs',
    );
  return panel(
    'Instances',
    [counts, (state || total > 1) && choice(view, 'state', 'Any state', STATES)],
    h('div.inset', { key: 'meter' }, instanceMeter(job)),
    tasks.length
      ? table('tasks', tasks, (task) => task.instance, [
          ['Instance', (task) => task.instance],
          [
            'State',
            (task) => badge(task.state === 'running' && !task.healthy ? 'unhealthy' : task.state),
          ],
          ['Node', (task) => place(view.pool, task)],
          ['Version', (task) => `v${task.version}`],
          [
            'Time',
            ({ placedMs, endedMs }) => (placedMs ? duration((endedMs ?? nowMs()) - placedMs) : ''),
          ],
          ['Last result', result],
          ['Output', logLink],
        ])
      : empty(
          state
            ? 'No instance that has been placed is in this state.'
            : 'No instance has been placed.',
        ),
    (next || cursor) && pager(view, `${number(tasks.length)} of ${number(total)} placed`, next),
  );
}

/**
 * @param {string} pool
 * @param {Task} task
 */
function place(pool, { node, gpuDevices, ports }) {
  const taken = Object.entries(ports).map(([name, port]) => `${name} :${port}`);
  if (gpuDevices.length) taken.unshift(`GPU ${gpuDevices.join(',')}`);
  return [
    node && h('a.plain', { href: href(pool, 'nodes', { search: node }) }, node),
    taken.length > 0 && h('span.muted', {}, ` · ${taken.join(' · ')}`),
  ];
}

/**
 * How an attempt ended, in a word or two.
 *
 * @param {{outcome?: string, stopCause?: string, exitCode?: number}} attempt
 */
export function ending({ outcome, stopCause, exitCode }) {
  return stopCause ?? (outcome === 'exited' ? `exit ${exitCode}` : outcome);
}

/** @param {Task} task */
function result(task) {
  const failures = task.failures > 0 && plural(task.failures, 'failure');
  return [task.message || ending(task), failures].filter(Boolean).join(' · ');
}
