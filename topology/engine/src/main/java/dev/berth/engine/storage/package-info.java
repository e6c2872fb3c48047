/** An output: encodes what is marked as unsaved, and decodes it again. It changes no state. */
package dev.berth.engine.storage;
