package dev.berth.gateway.http;

import dev.berth.gateway.json.JsonAnswers;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves routes and the console. Every request passes the host guard, every route that is not open
 * knows its caller before it runs, and whatever is thrown becomes problem+json. A request has a
 * thread to itself, and each caller has a {@link CallerLimits share} of those.
 */
public final class HttpServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HttpServer.class);
  private static final String ROUTE = "berth.route";
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
          + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  /** Where to listen, and whom to let in. */
  public record Door(
      InetSocketAddress address, @Nullable SSLContext tls, HostGuard guard, Callers callers) {}

  private final Door door;
  private final MeterRegistry meters;
  private final CallerLimits capacity = new CallerLimits();
  private final Javalin javalin;

  public HttpServer(Door door, List<Route> routes, MeterRegistry meters) {
    this.door = door;
    this.meters = meters;
    Gauge.builder("berth.http.streams", capacity, CallerLimits::openStreams)
        .description("Open streams of events, status and logs")
        .register(meters);
    ServerSocketChannel socket = bind(door.address());
    javalin =
        Javalin.start(
            config -> {
              configureServer(config, socket);
              configureRoutes(config, routes);
            });
  }

  public int port() {
    return javalin.port();
  }

  /** Binding here gives one clear line for a port in use, where Jetty would log a stack trace. */
  private static ServerSocketChannel bind(InetSocketAddress address) {
    try {
      ServerSocketChannel socket = ServerSocketChannel.open();
      try {
        return socket.bind(address, CallerLimits.LOBBY);
      } catch (IOException e) {
        socket.close();
        throw e;
      }
    } catch (IOException e) {
      throw new SetupException(
          "cannot listen on %s:%d (%s); stop what uses that port, or choose another with --port"
              .formatted(address.getHostString(), address.getPort(), e.getMessage()));
    }
  }

  private void configureServer(JavalinConfig config, ServerSocketChannel socket) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.compressionStrategy = CompressionStrategy.NONE;
    config.http.prefer405over404 = true;
    QueuedThreadPool threads = new QueuedThreadPool(CallerLimits.THREADS, 4);
    threads.setName("berth-http");
    // Streams are interrupted half way through this.
    threads.setStopTimeout(600);
    config.jetty.threadPool = threads;
    config.jetty.addConnector((server, http) -> connector(server, http, socket));
    config.requestLogger.http(this::measure);
  }

  private ServerConnector connector(
      Server server, HttpConfiguration http, ServerSocketChannel socket) {
    // A set of instance ids travels in the query, and may have thousands of ranges.
    http.setRequestHeaderSize(128 << 10);
    http.setSendServerVersion(false);
    SslContextFactory.Server tls = null;
    if (door.tls() != null) {
      tls = new SslContextFactory.Server();
      tls.setSslContext(door.tls());
      // The host guard judges names. Jetty's own check would refuse a probe of 127.0.0.1.
      http.addCustomizer(new SecureRequestCustomizer(false));
    }
    ServerConnector connector = new ServerConnector(server, tls, new HttpConnectionFactory(http));
    connector.addBean(capacity);
    try {
      connector.open(socket);
    } catch (IOException e) {
      throw new SetupException("cannot listen on " + door.address() + ": " + e.getMessage());
    }
    return connector;
  }

  private void configureRoutes(JavalinConfig config, List<Route> routes) {
    config.routes.before(this::guard);
    config.routes.get("/", context -> ConsoleFiles.serve(context, "index.html"));
    config.routes.get(
        "/console/<file>", context -> ConsoleFiles.serve(context, context.pathParam("file")));
    for (Route route : routes) {
      config.routes.addHttpHandler(
          HandlerType.findOrCreate(route.method()),
          route.path(),
          context -> {
            context.attribute(ROUTE, route.method() + " " + route.path());
            route.handler().handle(new Exchange(context, route, door.callers(), capacity));
          });
    }
    config.routes.exception(HttpResponseException.class, HttpServer::answerError);
    config.routes.exception(Exception.class, HttpServer::answerError);
  }

  private void guard(Context context) {
    context
        .header("Content-Security-Policy", POLICY)
        .header("X-Content-Type-Options", "nosniff")
        .header("Cross-Origin-Resource-Policy", "same-origin")
        .header("Referrer-Policy", "same-origin")
        .header("Cache-Control", "no-store");
    door.guard().check(context.header("Host"), context.header("Origin"));
  }

  private static void answerError(Exception error, Context context) {
    Problem.Body problem = problem(error, context).body();
    if (context.res().isCommitted()) {
      // Breaking the connection tells the reader of a stream that it was cut.
      Exchange.socket(context).close();
      return;
    }
    if (problem.status() == 401) {
      context.header("WWW-Authenticate", "Bearer");
    }
    context.res().resetBuffer();
    context.status(problem.status());
    context.contentType("application/problem+json").result(JsonAnswers.bytes(problem));
  }

  private static Problem problem(Exception error, Context context) {
    if (error instanceof Problem problem) {
      return problem;
    } else if (error instanceof Refusal refusal) {
      return Problem.of(refusal);
    } else if (error instanceof SetupException away) {
      return Problem.unavailable(away.getMessage());
    } else if (error instanceof HttpResponseException unrouted) {
      return Problem.of(
          unrouted.getStatus(),
          "not-found",
          "there is no %s %s; /openapi.json lists the routes"
              .formatted(context.method(), Text.clip(context.path(), 200)));
    } else if (error instanceof IOException || error instanceof InterruptedException) {
      return Problem.unavailable("the request was cut short; try again");
    }
    LOG.error("Failed to answer {}", context.<String>attribute(ROUTE), error);
    return Problem.of(500, "internal", "the gateway failed; its log has the cause");
  }

  private void measure(Context context, Float elapsedMs) {
    String route = context.attribute(ROUTE);
    Timer.builder("berth.http.requests")
        .description("Time taken to answer, which for a stream is how long it was open")
        .tag("route", route == null ? "other" : route)
        .tag("status", Integer.toString(context.statusCode()))
        .register(meters)
        .record((long) (elapsedMs * 1_000), TimeUnit.MICROSECONDS);
  }

  @Override
  public void close() {
    javalin.stop();
  }
}
