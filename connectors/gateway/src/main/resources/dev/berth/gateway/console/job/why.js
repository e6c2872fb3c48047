import { get, poolPath } from '../lib/api.js';
import { REASONS, toneOf } from '../lib/codes.js';
import { h } from '../lib/dom.js';
import { clock, plural } from '../lib/format.js';
import { inBackground } from '../lib/redraw.js';
import { meter } from '../parts/meters.js';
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
      get(poolPath(view.pool, 'jobs', job.name, 'why')),
    );
    const answer = explanation?.reason === reason ? explanation : undefined;
    return callout(
      toneOf(reason),
      'Why it waits',
      h('p.lead', {}, REASONS.get(reason) ?? reason, badge(reason)),
      answer
        ? h(
            'div.details',
            {},
            h('p', {}, answer.summary.replace(`${job.name}: `, '')),
            answer.details.map((line) => detail(line, answer)),
          )
        : h('p', {}, message),
      returnAtMs
        ? h('p', {}, `Unless a node fits by ${clock(returnAtMs)}, it is given back.`)
        : null,
    );
  }
  if (job.nextRunMs) {
    return callout(
      'quiet',
      'Why it waits',
      h('p.lead', {}, `Its next run is at ${clock(job.nextRunMs)}`),
      h('p', {}, `It has started ${plural(job.runs, 'run')}.`),
    );
  }
  if (job.state === 'failed' || job.state === 'rejected') {
    return callout(
      'bad',
      job.state === 'failed' ? 'Why it failed' : 'Why it was rejected',
      h('p.lead', {}, job.message || `${plural(job.failed, 'instance')} failed`),
    );
  }
  return null;
}

/**
 * The line that counts the nodes by what keeps the job off them becomes a bar for each cause.
 *
 * @param {string} line
 * @param {Explanation} answer
 */
function detail(line, { causes }) {
  const [, total, list = ''] = /^(\d+) nodes?: (.*)$/.exec(line) ?? [];
  const texts = list.split(/(?<=\)), (?=\d+ )/);
  if (!total || texts.length !== causes.length) return h('p', {}, line);
  return h(
    'div',
    {},
    h('p', {}, `of ${plural(Number(total), 'node')}:`),
    h(
      'ul.causes',
      {},
      texts.map((text, index) =>
        h(
          'li',
          {},
          meter(
            [['wait', causes[index].nodes]],
            Number(total),
            `${causes[index].nodes} of ${total}`,
          ),
          text,
        ),
      ),
    ),
  );
}

/**
 * @param {string} tone
 * @param {string} title
 * @param {...Child} content
 */
function callout(tone, title, ...content) {
  return h(
    `section.callout.${tone}`,
    { key: 'why', 'aria-label': title },
    h('h2', {}, title),
    content,
  );
}
