// Lets any part ask for the page to be drawn again, and keeps slow answers from holding it up.

const REDRAW = 'berth-redraw';

/** @type {Map<string, {subject: string, value?: unknown, dueMs: number}>} */
const slots = new Map();

export function redraw() {
  dispatchEvent(new Event(REDRAW));
}

/** @param {() => void} listener */
export function onRedraw(listener) {
  addEventListener(REDRAW, listener);
}

/**
 * The last answer about a subject, if there is one yet. A new one is asked for in the background,
 * at most every so often. A failure leaves no answer, so the caller must be able to do without.
 *
 * @template T
 * @param {string} slot who is asking; each remembers one subject
 * @param {string} subject
 * @param {number} everyMs
 * @param {() => Promise<T>} ask
 * @returns {T | undefined}
 */
export function inBackground(slot, subject, everyMs, ask) {
  const known = slots.get(slot);
  const entry = known?.subject === subject ? known : { subject, value: undefined, dueMs: 0 };
  slots.set(slot, entry);
  if (Date.now() >= entry.dueMs) {
    entry.dueMs = Infinity;
    ask()
      .catch(() => undefined)
      .then((value) => {
        Object.assign(entry, { value, dueMs: Date.now() + everyMs });
        redraw();
      });
  }
  return /** @type {T | undefined} */ (entry.value);
}
