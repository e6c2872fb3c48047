package dev.berth.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class NodeLeaseTest {
  private final AtomicLong clockMs = new AtomicLong();
  private final List<Long> renewals = new ArrayList<>();
  private final NodeLease lease = new NodeLease(clockMs::get, NodeLease.NEVER, renewals::add);

  private void renew(long sentMs, long acknowledgedMs, long brokerTimeMs) {
    clockMs.set(acknowledgedMs);
    lease.renew(sentMs, brokerTimeMs);
  }

  @Test
  void countsFromTheSending() {
    assertThat(lease.hasLapsed(3_000)).isTrue();
    renew(1_000, 1_900, 50_000);
    clockMs.set(3_999);
    assertThat(lease.hasLapsed(3_000)).isFalse();
    clockMs.set(4_000);
    assertThat(lease.hasLapsed(3_000)).isTrue();
    assertThat(renewals).containsExactly(1_000L);
  }

  @Test
  void remembersItsLapses() {
    renew(1_000, 1_900, 50_000);
    renew(5_000, 5_100, 54_000);
    renew(6_000, 6_100, 55_000);

    assertThat(lease.hasHeldSince(52_000, 3_000)).isFalse();
    assertThat(lease.hasHeldSince(52_000, 10_000)).isTrue();
    assertThat(lease.hasHeldSince(54_000, 3_000)).isTrue();
  }
}
