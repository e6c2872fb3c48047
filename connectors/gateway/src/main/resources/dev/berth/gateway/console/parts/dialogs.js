import { h } from '../lib/dom.js';

const TOAST_MS = 8000;

let toastTimer = 0;

/**
 * Asks before something that cannot be undone. Escape and the first button both say no.
 *
 * @param {string} question
 * @param {string} consequence
 * @param {string} yes the label of the button that agrees
 * @returns {Promise<boolean>}
 */
export function confirmed(question, consequence, yes) {
  const dialog = /** @type {HTMLDialogElement} */ (
    h(
      'dialog',
      { 'aria-label': question },
      h('h2', {}, question),
      h('p', {}, consequence),
      h(
        'div.actions',
        {},
        h('button', { type: 'button', onclick: () => dialog.close() }, 'Go back'),
        h('button.danger', { type: 'button', onclick: () => dialog.close('yes') }, yes),
      ),
    )
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    };
  });
}

/**
 * @param {string} message
 * @param {'good' | 'bad'} tone
 */
export function toast(message, tone) {
  const place = /** @type {HTMLElement} */ (document.getElementById('toast'));
  place.replaceChildren(h(`p.${tone}`, {}, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => place.replaceChildren(), TOAST_MS);
}
