import { get, poolPath } from '../lib/api.js';
import { JOB_STATES, REASONS } from '../lib/codes.js';
import { h } from '../lib/dom.js';
import { clock, number, plural } from '../lib/format.js';
import { here } from '../lib/route.js';
import { chip, choice, pager, searchBox } from '../parts/controls.js';
import { instanceMeter } from '../parts/meters.js';
import { age, badge, empty, heading, jobLink, table } from '../parts/panel.js';

/** @import { JobRow, View } from '../lib/types.js' */

const FILTERS = ['search', 'state', 'reason', 'type', 'user', 'queue', 'node'];

/** @param {View} view */
export async function jobsPage(view) {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, view.query[name]]));
  const { cursor } = view.query;
  /** @type {{jobs: JobRow[], total: number, next?: string}} */
  const { jobs, total, next } = await get(poolPath(view.pool, 'jobs'), {
    ...filters,
    cursor,
    limit: 50,
  });
  const nothing =
    cursor || Object.values(filters).some(Boolean)
      ? empty('No job matches these filters.')
      : empty('This pool has no jobs yet.', 'berth run -- echo hello');
  return [
    heading('Jobs', h('span.muted', {}, plural(total, 'job'))),
    h(
      'div.filters',
      { key: 'filters', role: 'search' },
      searchBox(view, 'Search by name, user or command'),
      choice(view, 'state', 'Any state', JOB_STATES),
      choice(view, 'reason', 'Any reason', REASONS.keys()),
      choice(view, 'type', 'Any type', ['batch', 'service']),
      ['user', 'queue', 'node'].map((name) => chip(view, name)),
    ),
    h(
      'div.panel',
      { key: 'list' },
      jobs.length ? jobTable(view, jobs) : nothing,
      (next || cursor) &&
        pager(view, `${number(jobs.length)} of ${number(total)}, newest first`, next),
    ),
  ];
}

/**
 * @param {View} view
 * @param {JobRow[]} jobs
 */
function jobTable(view, jobs) {
  const narrowTo = (/** @type {string} */ name, /** @type {string} */ value) =>
    h('a.plain', { href: here({ [name]: value, cursor: null }) }, value);
  return table('jobs', jobs, (job) => job.name, [
    [
      'Job',
      (job) => [jobLink(view.pool, job.name), h('code.line', { title: job.command }, job.command)],
    ],
    ['State', (job) => badge(job.state)],
    ['Instances', progress],
    ['Why', why],
    ['User', (job) => narrowTo('user', job.user)],
    ['Queue', (job) => narrowTo('queue', job.queue)],
    ['Submitted', (job) => age(job.submittedMs)],
  ]);
}

/** @param {JobRow} job */
function progress(job) {
  if (job.nextRunMs) return h('span.figures', {}, plural(job.runs, 'run'));
  const figures = `${number(job.running + job.succeeded)} of ${number(job.instances)}`;
  return [h('span.figures', {}, figures), instanceMeter(job)];
}

/** @param {JobRow} job */
function why({ reason, reasonMessage, update, message, nextRunMs }) {
  const headline = reason ?? (update && update !== 'done' && `update ${update}`);
  const detail = reasonMessage || message || (nextRunMs ? `next run at ${clock(nextRunMs)}` : '');
  return [headline && h('span', {}, headline), h('span.line', { title: detail }, detail)];
}
