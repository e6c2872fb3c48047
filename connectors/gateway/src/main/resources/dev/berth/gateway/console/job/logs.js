import { poolPath, withQuery } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { chip, choice } from '../parts/controls.js';
import { empty, panel } from '../parts/panel.js';
import './log-pane.js';

/** @import { Job, View } from '../lib/types.js' */

const TAIL_LINES = 500;
const TAIL_BYTES = 1 << 20;

/**
 * @param {View} view
 * @param {Job} job
 */
export function mayReadLogs({ caller }, job) {
  return caller.role === 'admin' || caller.user === job.spec.user;
}

/**
 * @param {View} view
 * @param {Job} job
 */
export function logs(view, job) {
  if (!mayReadLogs(view, job)) {
    return panel(
      'Logs',
      null,
      empty(`Only ${job.spec.user} and admins may read this job's output.`),
    );
  }
  const { instance, stream } = view.query;
  const source = withQuery(poolPath(view.pool, 'jobs', job.name, 'logs'), {
    jobId: job.jobId,
    instance,
    stream,
    tail: TAIL_LINES,
    tailBytes: TAIL_BYTES,
    follow: true,
  });
  return panel(
    'Logs',
    [chip(view, 'instance'), choice(view, 'stream', 'Both streams', ['stdout', 'stderr'])],
    h('log-pane', {
      // Following ends with the job, and has to begin again if the job is retried.
      key: `${source} ${job.endedMs}`,
      source,
      numbered: job.instances > 1 && !instance,
      role: 'log',
      'aria-live': 'off',
      'aria-label': 'Output',
      tabindex: 0,
    }),
  );
}
