// The console's loop: draw the page that the address names, wait a moment, and draw it again.
// Pages are functions from the API's answers to elements, and keep no state outside the address.
import { get, Problem } from './lib/api.js';
import { h, patch } from './lib/dom.js';
import { clock } from './lib/format.js';
import { onRedraw } from './lib/redraw.js';
import { currentRoute } from './lib/route.js';
import { jobPage } from './pages/job.js';
import { jobsPage } from './pages/jobs.js';
import { nodesPage } from './pages/nodes.js';
import { overviewPage } from './pages/overview.js';
import { queuesPage } from './pages/queues.js';
import { rejectionsPage } from './pages/rejections.js';
import { signInPage } from './pages/sign-in.js';
import { empty } from './parts/panel.js';
import { topBar } from './parts/top-bar.js';

/** @import { Route, Session, View } from './lib/types.js' */

const REDRAW_MS = 1500;

/** @type {Map<string, (view: View) => Promise<Element[]>>} */
const PAGES = new Map([
  ['overview', overviewPage],
  ['jobs', (view) => (view.name ? jobPage(view) : jobsPage(view))],
  ['queues', queuesPage],
  ['nodes', nodesPage],
  ['rejections', rejectionsPage],
]);

const [bar, connection, page, skip] = ['bar', 'connection', 'page', 'skip'].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);

let latestDraw = 0;
let timer = 0;
let shownPath = '';
let shownAtMs = 0;

async function draw() {
  const thisDraw = ++latestDraw;
  clearTimeout(timer);
  const route = currentRoute();
  const { session, content, trouble } = await load(route);
  if (thisDraw !== latestDraw) return;
  patch(bar, topBar(route, session, !trouble));
  if (content) show(route, content);
  const since = !content && shownAtMs ? ` This is how things stood at ${clock(shownAtMs)}.` : '';
  patch(connection, trouble ? [h('p', {}, `${trouble}${since} Trying again.`)] : []);
  if (!document.hidden) timer = setTimeout(draw, REDRAW_MS);
}

/**
 * @param {Route} route
 * @returns {Promise<{session?: Session, content?: Element[], trouble?: string}>}
 */
async function load(route) {
  /** @type {Session | undefined} */
  let session;
  try {
    const [caller, { pools }, trouble] = await Promise.all([
      get('v1/whoami'),
      get('v1/pools'),
      staleness(),
    ]);
    session = { caller, pools };
    const render = PAGES.get(route.page);
    if (!render) throw new Problem(404, 'The console has no such page.');
    return { session, trouble, content: await render({ ...route, ...session }) };
  } catch (error) {
    if (!(error instanceof Problem)) {
      reportError(error);
      return { session, trouble: 'The console could not draw this page.' };
    }
    if (error.status === 401) return { content: signInPage() };
    if (error.status === 0) return { session, trouble: 'Connection lost.' };
    if (error.status >= 500) return { session, trouble: `Unavailable: ${error.message}.` };
    const title = error.status === 404 ? 'Not found' : 'Cannot show this';
    return { session, content: [h('h1', {}, title), empty(error.message)] };
  }
}

/** Why a gateway that answers may yet be out of date. */
async function staleness() {
  const health = await fetch('healthz')
    .then((answer) => answer.json())
    .catch(() => ({}));
  if (health.gateway === 'failed') return 'The gateway has lost Kafka, so this may be out of date.';
  if (health.scheduler && health.scheduler !== 'ready')
    return `The scheduler is not ready (${health.scheduler}).`;
  return undefined;
}

/**
 * @param {Route} route
 * @param {Element[]} content
 */
function show(route, content) {
  const path = [route.pool, route.page, route.name].join('/');
  if (path === shownPath) {
    patch(page, content);
  } else {
    page.replaceChildren(...content);
    scrollTo(0, 0);
    if (shownPath) page.focus({ preventScroll: true });
  }
  shownPath = path;
  shownAtMs = Date.now();
  document.title = `${page.querySelector('h1')?.textContent} · ${route.pool} · Berth`;
}

/** @param {KeyboardEvent} event */
function focusSearch(event) {
  const search = page.querySelector('input[type=search]');
  const typing = event.target instanceof HTMLInputElement;
  if (event.key === '/' && !typing && search instanceof HTMLInputElement) {
    event.preventDefault();
    search.focus();
  }
}

skip.onclick = () => page.focus();
addEventListener('keydown', focusSearch);
addEventListener('hashchange', draw);
document.addEventListener('visibilitychange', draw);
onRedraw(draw);
draw();
