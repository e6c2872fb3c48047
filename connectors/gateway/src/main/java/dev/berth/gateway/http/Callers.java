package dev.berth.gateway.http;

import io.javalin.http.Context;

/** Tells who made a request, or throws the {@link Problem} that refuses it. */
@FunctionalInterface
public interface Callers {
  Caller identify(Context request);
}
