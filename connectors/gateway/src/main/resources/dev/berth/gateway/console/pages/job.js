import { actions } from '../job/actions.js';
import { instances } from '../job/instances.js';
import { logs } from '../job/logs.js';
import { timeline } from '../job/timeline.js';
import { update } from '../job/update.js';
import { why } from '../job/why.js';
import { get, poolPath } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { href } from '../lib/route.js';
import { age, badge, heading, jobLink, panel } from '../parts/panel.js';

/**
 * @import { Child } from '../lib/dom.js'
 * @import { Job, TaskPage, View } from '../lib/types.js'
 */

/** @param {View} view */
export async function jobPage(view) {
  const path = poolPath(view.pool, 'jobs', view.name);
  const { state, cursor } = view.query;
  /** @type {[Job, TaskPage, {spec: {env?: object}, yaml: string}]} */
  const [job, tasks, file] = await Promise.all([
    get(`${path}/status`),
    get(`${path}/tasks`, { state, cursor, limit: 10 }),
    get(`${path}/spec`),
  ]);
  return [
    heading(job.name, [badge(job.state), actions(view, job)]),
    facts(view.pool, job),
    why(view, job),
    instances(view, job, tasks),
    update(job, tasks),
    timeline(view, job, tasks.tasks),
    logs(view, job),
    panel('Spec', file.spec.env ? 'Values of env are hidden' : null, h('pre', {}, file.yaml)),
  ].filter((part) => part !== null);
}

/**
 * @param {string} pool
 * @param {Job} job
 */
function facts(pool, job) {
  const { user, queue, type, priority } = job.spec;
  const fact = (/** @type {string} */ name, /** @type {Child} */ value) =>
    h('div', {}, h('dt', {}, name), h('dd', {}, value));
  return h(
    'dl.facts',
    { key: 'facts' },
    fact('User', h('a', { href: href(pool, 'jobs', { user }) }, user)),
    fact('Queue', h('a', { href: href(pool, 'jobs', { queue }) }, queue)),
    fact('Type', type),
    fact('Priority', priority),
    job.cronJob && fact('Run of', jobLink(pool, job.cronJob)),
    job.fellBack && fact('Gang', 'fell back to single instances'),
    fact('Submitted', age(job.submittedMs)),
    job.endedMs ? fact('Ended', age(job.endedMs)) : null,
  );
}
