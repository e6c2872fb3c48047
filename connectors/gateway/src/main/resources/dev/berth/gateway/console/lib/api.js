// Calls the gateway. The token lives in this tab's session storage and travels only in a header.

/** @import { Parameters } from './types.js' */

const TOKEN = 'berth.token';
const READ_TIMEOUT_MS = 15_000;

let clockSkewMs = 0;

/** A refusal, or with the status 0 no answer at all. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** The gateway's time, so that ages are right even if this computer's clock is wrong. */
export function nowMs() {
  return Date.now() + clockSkewMs;
}

export function hasToken() {
  return sessionStorage.getItem(TOKEN) !== null;
}

/** @param {string | null} token */
export function setToken(token) {
  if (token === null) sessionStorage.removeItem(TOKEN);
  else sessionStorage.setItem(TOKEN, token);
}

/**
 * @param {string} pool
 * @param {...string} parts
 */
export function poolPath(pool, ...parts) {
  return ['v1/pools', ...[pool, ...parts].map(encodeURIComponent)].join('/');
}

/**
 * @param {string} path
 * @param {Parameters} parameters those that are empty are left out
 */
export function withQuery(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value || value === 0);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length ? `${path}?${query}` : path;
}

/**
 * @param {string} path
 * @param {Parameters} [parameters]
 */
export function get(path, parameters = {}) {
  return json(withQuery(path, parameters), { signal: AbortSignal.timeout(READ_TIMEOUT_MS) });
}

/**
 * @param {string} path
 * @param {Parameters} parameters
 */
export function post(path, parameters) {
  return json(withQuery(path, parameters), { method: 'POST' });
}

/**
 * The lines of JSON in a streamed answer, in the groups in which they arrive.
 *
 * @param {string} url
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<any[]>}
 */
export async function* lines(url, signal) {
  const body = /** @type {ReadableStream} */ ((await call(url, { signal })).body);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const whole = (rest + read.value).split('\n');
    rest = whole.pop() ?? '';
    yield whole.filter(Boolean).map((line) => JSON.parse(line));
  }
}

/**
 * @param {string} url
 * @param {RequestInit} request
 * @returns {Promise<any>}
 */
async function json(url, request) {
  return (await call(url, request)).json().catch(noAnswer);
}

/**
 * @param {string} url
 * @param {RequestInit} request
 */
async function call(url, request) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  const response = await fetch(url, { ...request, headers }).catch(noAnswer);
  const skewMs = Date.parse(response.headers.get('Date') ?? '') - Date.now();
  clockSkewMs = Math.abs(skewMs) > 5000 ? skewMs : 0;
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Problem(response.status, problem.detail ?? `the answer was ${response.status}`);
}

/** @returns {never} */
function noAnswer() {
  throw new Problem(0, 'The gateway did not answer.');
}
