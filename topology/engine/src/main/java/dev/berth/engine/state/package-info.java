/**
 * One pool in the heap, and the only package that changes it. Every public method of the model
 * reads. Changes go through the {@link dev.berth.engine.state.Writers}, whose transitions keep the
 * accounts and indexes right and mark what is to be settled, saved and published. They decide
 * nothing and emit nothing.
 *
 * <p>What is <em>durable</em> is in a {@code Stored} record. The rest is <em>derived</em>: a
 * rebuilt engine works it out again, so it may save work but never change a decision.
 */
package dev.berth.engine.state;
