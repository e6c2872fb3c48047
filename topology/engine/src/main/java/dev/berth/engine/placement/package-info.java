/** Rules that start waiting work in the fair order, and reserve room for what must wait. */
package dev.berth.engine.placement;
