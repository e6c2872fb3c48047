package dev.berth.gateway.http;

import dev.berth.gateway.json.Json;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;
import org.jspecify.annotations.Nullable;

/** One request and its answer, as a route sees them. */
public final class Exchange {
  static final int MAX_BODY_BYTES = 1 << 20;

  private final Context context;
  private final Callers callers;
  private final Semaphore streams;
  private final Query query;
  private @Nullable Caller caller;

  Exchange(Context context, Route route, Callers callers, Semaphore streams) {
    this.context = context;
    this.callers = callers;
    this.streams = streams;
    if (!route.open()) {
      caller = callers.identify(context);
    }
    this.query = new Query(context.queryParamMap(), route.query());
  }

  public Caller caller() {
    return caller == null ? callers.identify(context) : caller;
  }

  public String path(String parameter) {
    return context.pathParam(parameter);
  }

  public Query query() {
    return query;
  }

  public @Nullable String header(String name) {
    return context.header(name);
  }

  /** The body, which must be JSON and is never read past the limit. */
  public byte[] body() throws IOException {
    String type = context.contentType();
    if (type != null && !type.matches("(?i)application/json\\s*(;.*)?")) {
      throw Problem.of(415, "invalid", "expected JSON; send Content-Type: application/json");
    }
    byte[] body = context.req().getInputStream().readNBytes(MAX_BODY_BYTES + 1);
    if (body.length > MAX_BODY_BYTES) {
      throw Problem.of(
          413, "limit", "a request may be 1 MiB, and its command 256 KiB; move data into files");
    }
    return body;
  }

  public void json(Object answer) {
    json(200, answer);
  }

  public void json(int status, Object answer) {
    context.status(status);
    send("application/json", Json.bytes(answer));
  }

  public void send(String contentType, byte[] body) {
    context.contentType(contentType).result(body);
  }

  /** Begins an answer of unknown length, which has this thread until it is closed. */
  public LiveAnswer stream(String contentType) throws IOException {
    context.contentType(contentType).header("X-Accel-Buffering", "no");
    LiveAnswer answer =
        new LiveAnswer(context.res().getOutputStream(), socket(context), streams::release);
    if (!streams.tryAcquire()) {
      throw Problem.unavailable(
          "this gateway has %d streams open; try later, or start another gateway"
              .formatted(HttpServer.MAX_STREAMS));
    }
    return answer;
  }

  static EndPoint socket(Context context) {
    return ServletContextRequest.getServletContextRequest(context.req())
        .getConnectionMetaData()
        .getConnection()
        .getEndPoint();
  }
}
