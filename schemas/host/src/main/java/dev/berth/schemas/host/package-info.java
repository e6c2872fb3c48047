/**
 * What daemons need of their machine: private files, locks, accounts and threads. It uses nothing
 * else of Berth.
 */
package dev.berth.schemas.host;
