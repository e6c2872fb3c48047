// Filters and paging. Each keeps its value in the address.
import { h } from '../lib/dom.js';
import { filter, here } from '../lib/route.js';

/** @import { Route } from '../lib/types.js' */

const TYPING_PAUSE_MS = 150;

let typingTimer = 0;

/**
 * @param {Route} route
 * @param {string} label
 */
export function searchBox(route, label) {
  return h('input', {
    key: 'search',
    type: 'search',
    placeholder: label,
    'aria-label': label,
    'aria-keyshortcuts': '/',
    value: route.query.search ?? '',
    oninput: (/** @type {{target: HTMLInputElement}} */ { target }) => {
      clearTimeout(typingTimer);
      const search = target.value;
      typingTimer = setTimeout(() => target.isConnected && filter({ search }), TYPING_PAUSE_MS);
    },
  });
}

/**
 * @param {Route} route
 * @param {string} parameter
 * @param {string} anyLabel
 * @param {Iterable<string>} values
 */
export function choice(route, parameter, anyLabel, values) {
  const chosen = route.query[parameter] ?? '';
  const onchange = (/** @type {{target: HTMLSelectElement}} */ { target }) =>
    filter({ [parameter]: target.value });
  return h(
    'select',
    { key: parameter, name: parameter, 'aria-label': `Filter by ${parameter}`, onchange },
    [...new Set(['', ...values, chosen])].map((value) =>
      h('option', { value, selected: value === chosen }, value || anyLabel),
    ),
  );
}

/**
 * A filter that a link has set, with a way to remove it.
 *
 * @param {Route} route
 * @param {string} parameter
 */
export function chip(route, parameter) {
  const value = route.query[parameter];
  const label = `Remove the filter ${parameter}: ${value}`;
  return (
    value &&
    h(
      'a.chip',
      { key: parameter, href: here({ [parameter]: null, cursor: null }), 'aria-label': label },
      `${parameter}: ${value} ×`,
    )
  );
}

/**
 * @param {Route} route
 * @param {string} summary
 * @param {string | undefined} next
 */
export function pager(route, summary, next) {
  const onclick = (/** @type {{target: Element}} */ { target }) => {
    if (target.matches('a')) (target.closest('section') ?? document.body).scrollIntoView();
  };
  return h(
    'nav.pager',
    { key: 'pager', 'aria-label': 'Pages', onclick },
    h('span', {}, summary),
    route.query.cursor &&
      h('a.button', { key: 'first', href: here({ cursor: null }) }, 'First page'),
    next && h('a.button', { key: 'next', href: here({ cursor: next }) }, 'Next page'),
  );
}
