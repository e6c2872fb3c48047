package dev.berth.streams;

import dev.berth.kafka.Futures;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.Daemons;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Aborts the open transactions of schedulers that have dropped out of the group.
 *
 * <p>Whoever takes a partition over cannot read past such a transaction, and the broker would abort
 * it only 10 to 20 s later. Aborting is safe even if its owner lives, since one that is no longer a
 * member can commit no offsets. Nothing but speed depends on this class.
 */
final class TransactionFencer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionFencer.class);
  private static final long REPEAT_MS = 250;

  private final Admin admin;
  private final String group;
  private final BooleanSupplier rebalancing;
  private final Pattern ownIds;
  private final AtomicBoolean sweeping = new AtomicBoolean();
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("berth-fencer"));
  private boolean warned;

  /** Takes the admin client over, and closes it. */
  TransactionFencer(Admin admin, String group, BooleanSupplier rebalancing) {
    this.admin = admin;
    this.group = group;
    this.rebalancing = rebalancing;
    // Streams makes a transactional id of the application, the process and the thread.
    this.ownIds = Pattern.compile(Pattern.quote(group) + "-[0-9a-f-]{36}-\\d+");
  }

  /** Sweeps now, and again for as long as the rebalance lasts. */
  void wake() {
    if (sweeping.compareAndSet(false, true)) {
      sweepAfter(0);
    }
  }

  private void sweepAfter(long delayMs) {
    try {
      var unused = thread.schedule(this::sweepAndRepeat, delayMs, TimeUnit.MILLISECONDS);
    } catch (RejectedExecutionException e) {
      // The scheduler is closing.
    }
  }

  private void sweepAndRepeat() {
    sweeping.set(false);
    try {
      sweep();
    } catch (KafkaException | SetupException e) {
      if (!warned && !thread.isShutdown()) {
        warned = true;
        LOG.warn(
            "Cannot abort a lost scheduler's transactions, so takeovers may be slow: {}",
            e.toString());
      }
    }
    if (rebalancing.getAsBoolean() && sweeping.compareAndSet(false, true)) {
      sweepAfter(REPEAT_MS);
    }
  }

  /** Returns the transactional ids that it fenced. */
  List<String> sweep() {
    ListTransactionsOptions ongoing =
        new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
    List<String> open =
        Futures.join(admin.listTransactions(ongoing).all()).stream()
            .map(TransactionListing::transactionalId)
            .filter(ownIds.asMatchPredicate())
            .toList();
    if (open.isEmpty()) {
      return open;
    }
    // Members are listed second, so that one that has only just joined is among them.
    List<String> clients =
        Futures.join(admin.describeConsumerGroups(List.of(group)).all()).values().stream()
            .flatMap(description -> description.members().stream())
            .map(MemberDescription::clientId)
            .toList();
    List<String> orphans = open.stream().filter(id -> !isOwnedByAny(id, clients)).toList();
    if (!orphans.isEmpty()) {
      LOG.info("Aborting the transactions of a scheduler that has left the group: {}", orphans);
      Futures.join(admin.fenceProducers(orphans).all());
    }
    return orphans;
  }

  private static boolean isOwnedByAny(String transactionalId, List<String> clientIds) {
    int lastDash = transactionalId.lastIndexOf('-');
    String process = transactionalId.substring(0, lastDash);
    String thread = process + "-StreamThread" + transactionalId.substring(lastDash) + "-";
    return clientIds.stream().anyMatch(client -> client.startsWith(thread));
  }

  @Override
  public void close() {
    thread.shutdownNow();
    admin.close(Duration.ZERO);
  }
}
