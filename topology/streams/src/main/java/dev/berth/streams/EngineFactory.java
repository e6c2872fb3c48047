package dev.berth.streams;

import dev.berth.engine.Engine;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.io.Store;

/** Opens a pool's engine. It is {@link Engine#open}, except where a test needs one that throws. */
interface EngineFactory {
  Engine open(String pool, Store state, Store requests, Outputs outputs);
}
