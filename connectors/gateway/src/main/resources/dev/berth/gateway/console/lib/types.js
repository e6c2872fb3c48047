// The shapes that the console reads. /openapi.json describes them in full.

/**
 * @typedef {Record<string, number>} Resources cpu and gpu in thousandths, memory in bytes
 * @typedef {Record<string, string | number | boolean | null | undefined>} Parameters
 *
 * @typedef {{pool: string, page: string, name: string, query: Record<string, string>}} Route
 * @typedef {{user: string, role: 'viewer' | 'user' | 'admin', tokens: boolean}} Caller
 * @typedef {{caller: Caller, pools: Pool[]}} Session
 * @typedef {Route & Session} View
 *
 * @typedef {object} Pool
 * @property {string} name
 * @property {{capacity: Resources, used: Resources, nodes: number, reservedFor?: string,
 *     reservedStartMs?: number}} [summary]
 * @property {Record<string, number>} jobs
 * @property {Record<string, {jobs: number, instances: number}>} waiting
 *
 * @typedef {{timeMs: number, used: Resources, capacity: Resources}} UsageSample
 * @typedef {{timeMs: number, job?: string, node?: string, code: string, message: string,
 *     final: boolean}} Rejection
 * @typedef {{reason?: string, summary: string, details: string[],
 *     causes: {nodes: number}[]}} Explanation
 *
 * @typedef {{instances: number, running: number, waiting: number, succeeded: number,
 *     failed: number}} Counts
 * @typedef {Counts & {name: string, user: string, queue: string, command: string, state: string,
 *     reason: string | null, reasonMessage: string | null, message: string,
 *     update: string | null, runs: number, submittedMs: number,
 *     nextRunMs: number | null}} JobRow
 *
 * @typedef {{number: number, state: string, version: number, total: number, done: number,
 *     failed: number, failedInstance?: number, message: string}} Update
 * @typedef {Counts & {name: string, jobId: number, state: string, message: string,
 *     spec: {user: string, queue: string, type: string, priority: number},
 *     wait?: {reason: string, message: string, returnAtMs?: number}, update?: Update,
 *     held: boolean, fellBack: boolean, runs: number, cronJob?: string,
 *     submittedMs: number, endedMs?: number, nextRunMs?: number}} Job
 *
 * @typedef {{instance: number, state: string, version: number, attemptId?: number, node?: string,
 *     gpuDevices: number[], ports: Record<string, number>, healthy: boolean, failures: number,
 *     placedMs?: number, endedMs?: number, outcome?: string, stopCause?: string,
 *     exitCode?: number, message: string}} Task
 * @typedef {{tasks: Task[], versions: Record<string, number>, total: number,
 *     next?: string}} TaskPage
 *
 * @typedef {{attemptId: number, instance: number, outcome: string, stopCause?: string,
 *     exitCode?: number, failure: boolean, next: string}} AttemptEnded
 * @typedef {{timeMs: number, node?: string, submitted?: {instances: number},
 *     waiting?: {reason: string, message: string}, update?: Update,
 *     changed?: {change: string, caller: string, message: string},
 *     ended?: {state: string, message: string}, attemptEnded?: AttemptEnded,
 *     placed?: {attemptId: number, instance: number, version: number}}} JobEvent
 *
 * @typedef {{path: string, leaf: boolean, closed: boolean, weight: number, order: string,
 *     guarantee: Resources, max: Resources, used: Resources, activeUsers: string[], jobs: number,
 *     runningJobs: number}} Queue
 * @typedef {{name: string, state: string, labels: Record<string, string>, capacity: Resources,
 *   abilities: string[],
 *     used: Resources, gpuUsed: number[], tasks: number, drainDeadlineMs?: number,
 *     blockedBy: string[], reservedFor: string[]}} NodeStatus
 */

export {};
