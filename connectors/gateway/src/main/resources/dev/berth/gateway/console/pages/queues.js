import { get, poolPath } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { amount, number, resourceLabel, resourcesIn } from '../lib/format.js';
import { href } from '../lib/route.js';
import { legend, meter } from '../parts/meters.js';
import { badge, empty, heading, table } from '../parts/panel.js';

/**
 * @import { Child } from '../lib/dom.js'
 * @import { Queue, Resources, View } from '../lib/types.js'
 */

const USERS_SHOWN = 6;

/** @param {View} view */
export async function queuesPage(view) {
  /** @type {{queues: Queue[]}} */
  const { queues } = await get(poolPath(view.pool, 'queues'));
  const capacity = view.pools.find((pool) => pool.name === view.pool)?.summary?.capacity ?? {};
  const resources = resourcesIn(
    capacity,
    ...queues.flatMap(({ used, guarantee }) => [used, guarantee]),
  );
  /** @type {Array<[string, (queue: Queue) => Child | Child[]]>} */
  const use = resources.map((name) => [
    resourceLabel(name),
    (queue) => usage(queue, name, capacity),
  ]);
  return [
    heading(
      'Queues',
      legend([
        ['busy', 'Within guarantee'],
        ['lent', 'Borrowed'],
        ['mark', 'Guarantee'],
      ]),
    ),
    h(
      'div.panel',
      { key: 'list' },
      queues.length
        ? table('queues', queues, (queue) => queue.path, [
            ['Queue', (queue) => branch(view, queue)],
            ...use,
            [
              'Jobs',
              ({ jobs, runningJobs }) => [
                `${number(runningJobs)} running`,
                h('span.line', {}, `${number(jobs - runningJobs)} waiting`),
              ],
            ],
            ['Active users', (queue) => activeUsers(view, queue)],
          ])
        : empty('This pool has no queues yet. They appear once it has a node or a job.'),
    ),
  ];
}

/**
 * @param {View} view
 * @param {Queue} queue
 */
function branch(view, { path, leaf, closed, weight, order }) {
  const parts = path.split('.');
  return h(
    'div.branch',
    {},
    parts.slice(1).map(() => h('i')),
    h(
      'div',
      {},
      h(
        'a.name',
        { href: href(view.pool, 'jobs', { queue: path }), 'aria-label': path },
        parts.at(-1),
      ),
      closed && badge('closed'),
      h('span.line', {}, `weight ${number(weight, 2)}${leaf ? `, ${order}` : ''}`),
    ),
  );
}

/**
 * The bar's whole length is the queue's maximum, or with none the pool's capacity.
 *
 * @param {Queue} queue
 * @param {string} resource
 * @param {Resources} capacity
 */
function usage(queue, resource, capacity) {
  const used = queue.used[resource] ?? 0;
  const guarantee = queue.guarantee[resource] ?? 0;
  const max = queue.max[resource];
  const limits =
    [
      guarantee > 0 && `${amount(resource, guarantee)} guaranteed`,
      max !== undefined && `max ${amount(resource, max)}`,
    ]
      .filter(Boolean)
      .join(', ') || 'no limits';
  const whole = Math.max(max ?? capacity[resource] ?? 0, used, guarantee);
  const within = Math.min(used, guarantee);
  return [
    h('span.figures', {}, amount(resource, used)),
    meter(
      [
        ['busy', within],
        ['lent', used - within],
      ],
      whole,
      `${amount(resource, used)} in use, ${limits}`,
      guarantee,
    ),
    h('span.line', { title: limits }, limits),
  ];
}

/**
 * @param {View} view
 * @param {Queue} queue
 */
function activeUsers(view, { path, activeUsers: users }) {
  return h(
    'div.tags',
    {},
    users
      .slice(0, USERS_SHOWN)
      .map((user) => h('a.chip', { href: href(view.pool, 'jobs', { queue: path, user }) }, user)),
    users.length > USERS_SHOWN &&
      h('span.muted', {}, `and ${number(users.length - USERS_SHOWN)} more`),
    !users.length && h('span.muted', {}, 'none'),
  );
}
