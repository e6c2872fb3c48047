/** Shares the gateway's limited means among callers. It uses nothing else of Berth. */
package dev.berth.gateway.fair;
