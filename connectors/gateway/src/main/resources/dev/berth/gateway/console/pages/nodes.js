import { get, poolPath } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { amount, clock, number, plural, resourceLabel, resourcesIn, share } from '../lib/format.js';
import { href } from '../lib/route.js';
import { choice, pager, searchBox } from '../parts/controls.js';
import { meter } from '../parts/meters.js';
import { badge, empty, heading, jobLink } from '../parts/panel.js';

/** @import { NodeStatus, View } from '../lib/types.js' */

const WHOLE_DEVICE = 1000;

/** @param {View} view */
export async function nodesPage(view) {
  const { search, state, cursor } = view.query;
  /** @type {{nodes: NodeStatus[], total: number, next?: string}} */
  const { nodes, total, next } = await get(poolPath(view.pool, 'nodes'), {
    search,
    state,
    cursor,
    limit: 120,
  });
  const nothing =
    search || state || cursor
      ? empty('No node matches these filters.')
      : empty('No node has joined this pool yet.', 'berth agent --help');
  const parts = [
    heading('Nodes', h('span.muted', {}, plural(total, 'node'))),
    h(
      'div.filters',
      { key: 'filters', role: 'search' },
      searchBox(view, 'Search by name or label=value'),
      choice(view, 'state', 'Any state', ['ready', 'draining', 'drained', 'lost']),
    ),
    nodes.length
      ? h(
          'ul.nodes',
          { key: 'map' },
          nodes.map((node) => card(view.pool, node)),
        )
      : h('div.panel', { key: 'none' }, nothing),
  ];
  return next || cursor
    ? [...parts, pager(view, `${number(nodes.length)} of ${number(total)}`, next)]
    : parts;
}

/**
 * @param {string} pool
 * @param {NodeStatus} node
 */
function card(pool, node) {
  const labels = Object.entries(node.labels)
    .filter(([name]) => name !== 'node')
    .map(([name, value]) => `${name}=${value}`);
  const handlers = node.abilities
    .filter((ability) => ability.startsWith('handler:'))
    .map((ability) => ability.replace(':', ' '));
  const facts = [plural(node.tasks, 'task'), ...handlers, ...labels].join(' · ');
  return h(
    'li.node',
    { key: node.name, 'data-state': node.state },
    h(
      'header',
      {},
      h('a.name', { href: href(pool, 'jobs', { node: node.name }) }, node.name),
      node.state !== 'ready' && badge(node.state),
    ),
    h('span.line', { title: facts }, facts),
    resourcesIn(node.capacity).map((resource) => use(node, resource)),
    node.reservedFor.map((job) => h('p.note.lent', {}, 'Reserved for ', jobLink(pool, job))),
    node.state === 'draining' && drain(node),
  );
}

/** @param {NodeStatus} node */
function drain({ drainDeadlineMs, blockedBy }) {
  const summary = drainDeadlineMs ? `Drained by ${clock(drainDeadlineMs)}` : 'What it waits for';
  return h(
    'details.note.wait',
    { key: 'drain' },
    h('summary', {}, summary),
    blockedBy.map((cause) => h('p', {}, cause)),
  );
}

/**
 * @param {NodeStatus} node
 * @param {string} resource
 */
function use(node, resource) {
  const used = node.used[resource] ?? 0;
  const capacity = node.capacity[resource];
  const figures = `${amount(resource, used)} of ${amount(resource, capacity)}`;
  return h(
    'div.use',
    {},
    h('span', {}, resourceLabel(resource)),
    h('span.figures', {}, figures),
    resource === 'gpu' ? devices(node.gpuUsed) : meter([['busy', used]], capacity, figures),
  );
}

/** @param {number[]} thousandths in use of each device */
function devices(thousandths) {
  return h(
    'div.devices',
    {},
    thousandths.map((used, device) => {
      const label = `GPU ${device}: ${number((100 * used) / WHOLE_DEVICE)}% in use`;
      return h(
        'span',
        { role: 'img', 'aria-label': label, title: label },
        h('i', { style: { width: share(used, WHOLE_DEVICE) } }),
      );
    }),
  );
}
