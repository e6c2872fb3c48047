/** Rules that find places for work. Beyond noting that a shape fits nowhere, they only read. */
package dev.berth.engine.search;
