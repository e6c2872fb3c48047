// The boxes, tables and labels that every page is made of.
import { toneOf } from '../lib/codes.js';
import { h } from '../lib/dom.js';
import { ago } from '../lib/format.js';
import { href } from '../lib/route.js';

/** @import { Child } from '../lib/dom.js' */

/**
 * @param {string} title
 * @param {Child | Child[]} [aside]
 */
export function heading(title, aside) {
  return h('div.heading', { key: 'heading' }, h('h1', {}, title), aside);
}

/**
 * @param {string} title
 * @param {Child | Child[]} aside shown opposite the title
 * @param {...(Child | Child[])} content
 */
export function panel(title, aside, ...content) {
  return h(
    'section.panel',
    { key: title, 'aria-label': title },
    h('header', {}, h('h2', {}, title), h('div.aside', {}, aside)),
    ...content,
  );
}

/**
 * @param {string} message
 * @param {string} [command] what would change that
 */
export function empty(message, command) {
  return h('div.empty', { key: 'empty' }, h('p', {}, message), command && h('code', {}, command));
}

/**
 * @param {string} code
 * @param {string} [tone]
 */
export function badge(code, tone = toneOf(code)) {
  return h(`span.badge.${tone}`, {}, code);
}

/**
 * @param {string} pool
 * @param {string} name
 */
export function jobLink(pool, name) {
  return h('a.name', { href: href(pool, 'jobs', {}, name) }, name);
}

/** @param {number} timeMs */
export function age(timeMs) {
  const date = new Date(timeMs);
  return h('time', { datetime: date.toISOString(), title: date.toLocaleString() }, ago(timeMs));
}

/**
 * @template T
 * @param {string} name its class, which sets the widths of its columns
 * @param {T[]} rows
 * @param {(row: T) => string | number} key
 * @param {Array<[string, (row: T) => Child | Child[]]>} columns
 */
export function table(name, rows, key, columns) {
  return h(
    'div.scroll',
    { key: 'table' },
    h(
      `table.${name}`,
      {},
      h(
        'thead',
        {},
        h(
          'tr',
          {},
          columns.map(([title]) => h('th', { scope: 'col' }, title)),
        ),
      ),
      h(
        'tbody',
        {},
        rows.map((row) =>
          h(
            'tr',
            { key: String(key(row)) },
            columns.map(([, cell]) => h('td', {}, cell(row))),
          ),
        ),
      ),
    ),
  );
}
