import { get, poolPath } from '../lib/api.js';
import { REASONS, toneOf } from '../lib/codes.js';
import { h } from '../lib/dom.js';
import { clock, plural } from '../lib/format.js';
import { inBackground } from '../lib/redraw.js';
import { badge } from '../parts/panel.js';

/**
 * @import { Child } from '../lib/dom.js'
 * @import { Explanation, Job, View } from '../lib/types.js'
 */

/** Each question is a command that the scheduler has to answer, so it is asked sparingly. */
const ASK_EVERY_MS = 10_000;

/**
 * Why the job waits, or why it ended badly. The line from its status shows at once, and the
 * scheduler's fuller answer when that comes.
 *
 * @param {View} view
 * @param {Job} job
 */
export function why(view, job) {
  if (job.wait) {
    const { reason, message, returnAtMs } = job.wait;
    const subject = [view.pool, job.jobId, reason, job.waiting].join('/');
    /** @type {Explanation | undefined} */
    const explanation = inBackground('why', subject, ASK_EVERY_MS, () =>
      get(poolPath(view.pool, 'jobs', job.name, 'why')));
    const details = explanation?.reason === reason ? explanation.details : [];
    return callout(toneOf(reason), 'Why it waits',
      h('p.lead', {}, REASONS.get(reason) ?? reason, badge(reason)),
      h('ul', {}, (details.length ? details : [message]).map((line) => h('li', {}, line))),
      returnAtMs ? h('p', {}, `Unless a node fits by ${clock(returnAtMs)}, it is given back.`) : null);
  }
  if (job.nextRunMs) {
    return callout('quiet', 'Why it waits',
      h('p.lead', {}, `Its next run is at ${clock(job.nextRunMs)}`),
      h('p', {}, `It has started ${plural(job.runs, 'run')}.`));
  }
  if (job.state === 'failed' || job.state === 'rejected') {
    return callout('bad', job.state === 'failed' ? 'Why it failed' : 'Why it was rejected',
      h('p.lead', {}, job.message || `${plural(job.failed, 'instance')} failed`),
      job.failedIds && h('p.line', {}, `Failed instances: ${job.failedIds.slice(0, 300)}`));
  }
  return null;
}

/**
 * @param {string} tone
 * @param {string} title
 * @param {...Child} content
 */
function callout(tone, title, ...content) {
  return h(`section.callout.${tone}`, { key: 'why', 'aria-label': title }, h('h2', {}, title), content);
}
