package dev.berth.cli.api;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.schemas.host.Account;
import org.junit.jupiter.api.Test;

class ClientOptionsTest {
  @Test
  void theDefaultGatewayMayNotBeAnotherPersons() {
    Account ana = new Account(1000);
    ClientOptions.checkUnnamedGateway(ana, ana);
    ClientOptions.checkUnnamedGateway(ana, Account.ROOT);
    ClientOptions.checkUnnamedGateway(ana, new Account(998));

    assertThatThrownBy(() -> ClientOptions.checkUnnamedGateway(ana, new Account(1001)))
        .hasMessageContainingAll("uid 1001", "BERTH_URL=http://127.0.0.1:8470");
    assertThatThrownBy(() -> ClientOptions.checkUnnamedGateway(Account.ROOT, ana))
        .hasMessageContaining("nothing was sent");
  }
}
