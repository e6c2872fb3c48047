import { get, poolPath } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { chip, pager } from '../parts/controls.js';
import { age, badge, empty, heading, jobLink, table } from '../parts/panel.js';

/** @import { Rejection, View } from '../lib/types.js' */

/** With other codes the job was usually never accepted, and has no page. */
const ABOUT_A_KNOWN_JOB = [
  'conflict',
  'job-ended',
  'unsatisfiable',
  'gang-timeout',
  'dependency-failed',
  'unavailable',
];

/** @param {View} view */
export async function rejectionsPage(view) {
  const { job, cursor } = view.query;
  /** @type {{rejections: Rejection[], next?: string}} */
  const { rejections, next } = await get(poolPath(view.pool, 'rejections'), {
    job,
    cursor,
    limit: 50,
  });
  return [
    heading('Rejections', chip(view, 'job')),
    h(
      'div.panel',
      { key: 'list' },
      rejections.length
        ? table('rejections', rejections, () => '', [
            ['When', (rejection) => age(rejection.timeMs)],
            ['Code', rejectionBadge],
            ['About', (rejection) => rejectionSubject(view.pool, rejection)],
            ['Cause', (rejection) => rejection.message],
          ])
        : empty('Nothing has been rejected.'),
      (next || cursor) && pager(view, 'Newest first', next),
    ),
  ];
}

/** @param {Rejection} rejection */
export function rejectionBadge({ code, final }) {
  return final ? badge(code, 'bad') : badge(`${code} (notice)`, 'wait');
}

/**
 * @param {string} pool
 * @param {Rejection} rejection
 */
export function rejectionSubject(pool, { job, node, code }) {
  if (job && ABOUT_A_KNOWN_JOB.includes(code)) return jobLink(pool, job);
  return h('span', {}, job ?? (node ? `node ${node}` : 'a command'));
}
