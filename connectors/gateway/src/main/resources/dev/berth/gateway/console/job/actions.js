import { poolPath, post } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { redraw } from '../lib/redraw.js';
import { confirmed, toast } from '../parts/dialogs.js';

/**
 * @import { Job, View } from '../lib/types.js'
 * @typedef {{name: string, label: string, applies: (job: Job) => boolean, warning?: string}} Action
 */

const isLive = (/** @type {Job} */ job) => job.state === 'waiting' || job.state === 'running';

/** @param {...string} states */
const updateIs =
  (...states) =>
  (/** @type {Job} */ job) =>
    isLive(job) && states.includes(job.update?.state ?? '');

/** @type {Action[]} */
const ACTIONS = [
  { name: 'pause', label: 'Pause update', applies: updateIs('rolling', 'rolling-back') },
  { name: 'resume', label: 'Resume update', applies: updateIs('paused') },
  {
    name: 'rollback',
    label: 'Roll back',
    applies: updateIs('rolling', 'paused', 'done', 'aborted', 'failed'),
    warning: 'Each instance that the last update touched restarts with its earlier spec.',
  },
  { name: 'release', label: 'Release', applies: (job) => isLive(job) && job.held },
  {
    name: 'retry',
    label: 'Retry',
    applies: (job) => job.state === 'failed' && job.spec.type === 'batch',
  },
  {
    name: 'cancel',
    label: 'Cancel job',
    applies: isLive,
    warning: 'Its running instances are stopped, and those that wait do not start.',
  },
];

/**
 * The buttons that this caller may use on the job as it is now.
 *
 * @param {View} view
 * @param {Job} job
 */
export function actions(view, job) {
  const { role, user } = view.caller;
  const allowed = role === 'admin' || (role === 'user' && user === job.spec.user);
  return (
    allowed &&
    h(
      'div.actions',
      {},
      ACTIONS.filter((action) => action.applies(job)).map((action) =>
        h(
          'button',
          { key: action.name, type: 'button', onclick: () => act(view, job, action) },
          action.label,
        ),
      ),
    )
  );
}

/**
 * @param {View} view
 * @param {Job} job
 * @param {Action} action
 */
async function act(view, job, { name, label, warning }) {
  const force = view.caller.user !== job.spec.user;
  const consequence = [force && `This job belongs to ${job.spec.user}.`, warning]
    .filter(Boolean)
    .join(' ');
  if (consequence && !(await confirmed(`${label}: ${job.name}?`, consequence, label))) return;
  try {
    const reply = await post(poolPath(view.pool, 'jobs', job.name, name), { force });
    toast(reply.message || 'Done.', 'good');
  } catch (problem) {
    toast(/** @type {Error} */ (problem).message, 'bad');
  }
  redraw();
}
