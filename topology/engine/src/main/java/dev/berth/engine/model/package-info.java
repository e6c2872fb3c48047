/**
 * One pool in the heap. Each class lists its <em>durable</em> fields, which are stored, apart from
 * its <em>derived</em> ones, which a rebuilt engine works out again. No decision may depend on
 * anything else: a derived field may only save work.
 */
package dev.berth.engine.model;
