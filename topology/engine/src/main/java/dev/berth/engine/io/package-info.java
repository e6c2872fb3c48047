/** What a host gives the engine: stores, and a place for its outputs. It uses no other package. */
package dev.berth.engine.io;
