/** An output: the records of the status topic. It reads the state and takes marks. */
package dev.berth.engine.status;
