package dev.berth.cli.api;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.schemas.host.UnixAccount;
import org.junit.jupiter.api.Test;

class ClientOptionsTest {
  @Test
  void theDefaultGatewayMayNotBeAnotherPersons() {
    UnixAccount ana = new UnixAccount(1000);
    ClientOptions.checkUnnamedGateway(ana, ana);
    ClientOptions.checkUnnamedGateway(ana, UnixAccount.ROOT);
    ClientOptions.checkUnnamedGateway(ana, new UnixAccount(998));

    assertThatThrownBy(() -> ClientOptions.checkUnnamedGateway(ana, new UnixAccount(1001)))
        .hasMessageContainingAll("uid 1001", "BERTH_URL=http://127.0.0.1:8470");
    assertThatThrownBy(() -> ClientOptions.checkUnnamedGateway(UnixAccount.ROOT, ana))
        .hasMessageContaining("nothing was sent");
  }
}
