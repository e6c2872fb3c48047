/** The encoding of what the scheduler stores. It has no I/O but reading its own schemas. */
package dev.berth.schemas.state;
