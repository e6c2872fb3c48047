/** An output: events, placements and rejections, and their words. It only reads the state. */
package dev.berth.engine.events;
