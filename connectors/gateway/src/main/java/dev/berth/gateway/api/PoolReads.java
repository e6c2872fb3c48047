package dev.berth.gateway.api;

import static dev.berth.gateway.api.Lookup.POOL;

import dev.berth.avro.NodeState;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.PoolStatus;
import dev.berth.gateway.http.Exchange;
import dev.berth.gateway.http.Problem;
import dev.berth.gateway.http.Query;
import dev.berth.gateway.http.Route;
import dev.berth.gateway.view.JobCounts;
import dev.berth.gateway.view.PoolView;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Pools, with their queues and nodes. */
final class PoolReads {
  record Pool(
      String name,
      long sequence,
      @Nullable PoolStatus summary,
      Map<String, Long> jobs,
      Map<String, JobCounts.Waiting> waiting) {

    static Pool of(PoolView pool) {
      return new Pool(
          pool.name(),
          pool.sequence(),
          pool.summary(),
          byCode(pool.counts().byState()),
          byCode(pool.counts().byReason()));
    }
  }

  private final Lookup lookup;

  PoolReads(Lookup lookup) {
    this.lookup = lookup;
  }

  List<Route> routes() {
    return List.of(
        Route.get("/v1/pools", this::pools),
        Route.get(POOL, exchange -> exchange.json(Pool.of(lookup.pool(exchange)))),
        Route.get(POOL + "/usage", this::usage),
        Route.get(POOL + "/nodes", this::nodes, "search", "state", "limit", "cursor"),
        Route.get(POOL + "/nodes/{name}", this::node));
  }

  private void pools(Exchange exchange) throws InterruptedException {
    exchange.json(Map.of("pools", lookup.pools().stream().map(Pool::of).toList()));
  }

  private void usage(Exchange exchange) throws InterruptedException {
    exchange.json(Map.of("samples", lookup.pool(exchange).usage().samples()));
  }

  private void nodes(Exchange exchange) throws InterruptedException {
    Query query = exchange.query();
    Set<NodeState> states = query.codes("state", NodeState.class);
    Predicate<String> found = JobFilter.search(query);
    String cursor = query.text("cursor", "");
    Page<NodeStatus> page =
        Page.of(
            lookup.pool(exchange).nodes(),
            node -> states.contains(node.getState()) && mentions(node, found),
            node -> node.getName().compareTo(cursor) > 0,
            query.limit());
    exchange.json(page.toJson("nodes", node -> node, NodeStatus::getName));
  }

  private void node(Exchange exchange) throws InterruptedException {
    PoolView pool = lookup.pool(exchange);
    NodeStatus node = pool.node(exchange.path("name"));
    if (node == null) {
      throw Problem.notFound(
          "there is no node %s in pool %s; `berth nodes` lists its nodes"
              .formatted(Text.quote(exchange.path("name")), pool.name()));
    }
    exchange.json(node);
  }

  private static boolean mentions(NodeStatus node, Predicate<String> found) {
    return found.test(node.getName())
        || node.getLabels().entrySet().stream()
            .anyMatch(label -> found.test(label.getKey() + "=" + label.getValue()));
  }

  private static <V> Map<String, V> byCode(Map<? extends Enum<?>, V> byConstant) {
    Map<String, V> byCode = new LinkedHashMap<>();
    byConstant.forEach((constant, value) -> byCode.put(Codes.of(constant), value));
    return byCode;
  }
}
