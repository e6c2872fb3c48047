import { lines, Problem } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { amount } from '../lib/format.js';

/**
 * @typedef {{instance: number, attemptId: number, stream: string, skipped?: number, data: string,
 *     end?: boolean, missing?: string[]}} LogLine
 * @typedef {{decoder: TextDecoder, text: string, element?: HTMLElement}} Writer
 */

const MAX_LINES = 2000;
const MAX_LINE_CHARS = 4000;
const RETRY_MS = 2000;
// Terminal escapes, control characters other than the tab, and marks that reorder text.
const UNPRINTABLE =
  /\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/**
 * Follows the output at its `source`. It lets go while the tab is hidden, because a browser allows
 * only a few connections to one host.
 */
class LogPane extends HTMLElement {
  #following = new AbortController();
  /** @type {Map<string, Writer>} the unfinished line of each attempt's streams */
  #writers = new Map();

  connectedCallback() {
    document.addEventListener('visibilitychange', this.#restart);
    this.#restart();
  }

  disconnectedCallback() {
    document.removeEventListener('visibilitychange', this.#restart);
    this.#following.abort();
  }

  #restart = () => {
    this.#following.abort();
    this.#following = new AbortController();
    if (!document.hidden) this.#follow(this.#following.signal);
  };

  /** @param {AbortSignal} signal */
  async #follow(signal) {
    this.dataset.empty = 'No output yet.';
    let fresh = true;
    try {
      for await (const group of lines(this.getAttribute('source') ?? '', signal)) {
        if (fresh) this.#clear();
        fresh = false;
        this.#show(group.filter((line) => !line.end));
        const end = group.find((line) => line.end);
        if (end) {
          for (const text of end.missing ?? []) this.append(h('div.gap', {}, `Not whole: ${text}`));
          this.dataset.empty = 'No output was kept for this job.';
          return;
        }
      }
    } catch (error) {
      if (error instanceof Problem && error.status >= 400 && error.status < 500) {
        this.dataset.empty = error.message;
        return;
      }
    }
    setTimeout(() => signal.aborted || this.#follow(signal), RETRY_MS);
  }

  #clear() {
    this.replaceChildren();
    this.#writers.clear();
  }

  /** @param {LogLine[]} chunks */
  #show(chunks) {
    const atEnd = this.scrollHeight - this.scrollTop - this.clientHeight < 8;
    chunks.forEach((chunk) => this.#write(chunk));
    for (let extra = this.childElementCount - MAX_LINES; extra > 0; extra--)
      this.firstChild?.remove();
    if (atEnd) this.scrollTop = this.scrollHeight;
  }

  /** @param {LogLine} chunk */
  #write({ instance, attemptId, stream, skipped, data }) {
    const name = `${attemptId}/${stream}`;
    const writer = this.#writers.get(name) ?? { decoder: new TextDecoder(), text: '' };
    this.#writers.delete(name);
    this.#writers.set(name, writer);
    if (this.#writers.size > MAX_LINES)
      this.#writers.delete(this.#writers.keys().next().value ?? '');
    if (skipped) {
      this.append(h('div.gap', {}, `${amount('memory', skipped)} of output is missing here`));
      Object.assign(writer, { text: '', element: undefined });
    }
    const bytes = Uint8Array.from(atob(data), (char) => char.charCodeAt(0));
    for (const piece of writer.decoder
      .decode(bytes, { stream: true })
      .split(/(?<=\n)/)
      .filter(Boolean)) {
      writer.element ??= this.appendChild(
        h('div', {
          'data-stream': stream,
          'data-instance': this.hasAttribute('numbered') && instance,
        }),
      );
      // After a carriage return a progress bar writes its line again.
      writer.text = (writer.text + piece)
        .replace(/^[^]*\r(?=[^\r\n])/, '')
        .slice(0, MAX_LINE_CHARS);
      writer.element.textContent = writer.text.replace(UNPRINTABLE, '');
      if (piece.endsWith('\n')) Object.assign(writer, { text: '', element: undefined });
    }
  }
}

customElements.define('log-pane', LogPane);
