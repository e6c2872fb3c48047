// A view is named whole by its address, #/POOL/PAGE/NAME?QUERY, so any link can be shared.
import { withQuery } from './api.js';
import { redraw } from './redraw.js';

/** @import { Parameters, Route } from './types.js' */

/** @returns {Route} */
export function currentRoute() {
  const [path, ...query] = location.hash.replace(/^#\/?/, '').split('?');
  const [pool, page, name] = path.split('/').map(decode);
  return {
    pool: pool || 'default',
    page: page || 'overview',
    name: name ?? '',
    query: Object.fromEntries(new URLSearchParams(query.join('?'))),
  };
}

/**
 * @param {string} pool
 * @param {string} page
 * @param {Parameters} [query]
 * @param {string} [name]
 */
export function href(pool, page, query = {}, name = '') {
  const parts = [pool, page, name].filter(Boolean).map(encodeURIComponent);
  return withQuery(`#/${parts.join('/')}`, query);
}

/**
 * The present address with some parameters changed.
 *
 * @param {Parameters} changes
 */
export function here(changes) {
  const { pool, page, name, query } = currentRoute();
  return href(pool, page, { ...query, ...changes }, name);
}

/**
 * Changes a filter and goes to the first page, without a step in the history for each key typed.
 *
 * @param {Parameters} changes
 */
export function filter(changes) {
  history.replaceState(null, '', here({ ...changes, cursor: null }));
  redraw();
}

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
