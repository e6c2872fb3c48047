package dev.berth.gateway.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostGuardTest {
  @ParameterizedTest
  @CsvSource({
    // on loopback, allowed host, Host, Origin, let in
    "true,,               127.0.0.1:8470,,                              true",
    "true,,               LOCALHOST,,                                   true",
    "true,,               [::1]:8470,             http://[::1]:8470,    true",
    "true,,               ,,                                            false",
    "true,,               localhost.other.example,,                     false",
    "true,,               127.0.0.1.other.example,,                     false",
    "true,,               localhost:8470,         http://localhost:3000, false",
    "true,,               localhost:8470,         null,                 false",
    "true,  berth.example, berth.example:443,     ,                     true",
    "false,,              scheduler1:8470,,                             true",
    "false,,              scheduler1:8470,        http://other.example, false",
    "false, berth.example, berth.example,         https://berth.example, true",
    "false, berth.example, other.example,,                              false",
  })
  void letsInOnlyItsOwnNamesAndPages(
      boolean onLoopback, String allowed, String host, String origin, boolean letIn) {
    HostGuard guard = new HostGuard(allowed == null ? List.of() : List.of(allowed), onLoopback);
    Throwable refusal = catchThrowable(() -> guard.check(host, origin));
    assertThat(refusal == null ? null : refusal.getClass()).isEqualTo(letIn ? null : Problem.class);
  }
}
