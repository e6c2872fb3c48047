/** Amounts of resources and the arithmetic on them. It knows nothing else of the engine. */
package dev.berth.engine.resources;
