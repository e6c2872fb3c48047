package dev.berth.agent.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.schemas.SetupException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeGpusTest {
  private static final String VISIBLE = "CUDA_VISIBLE_DEVICES";
  private static final String ORDER = "CUDA_DEVICE_ORDER";
  private static final List<String> BROKEN = List.of("sh", "-c", "echo no driver; exit 255");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "4, GPU-ab12 | 4 GPU-ab12",
        "MIG-GPU-ab12/1/0 | MIG-GPU-ab12/1/0",
        "0,2,-1,1 | 0 2",
        "1,01,1 | 1",
        "NoDevFiles | ''",
        "none | ''",
        "'' | ''"
      })
  void offersOnlyTheDevicesThatItMaySeeAndEachOnce(String visible, String names) {
    assertThat(String.join(" ", NodeGpus.discover(null, Map.of(VISIBLE, visible), BROKEN).names()))
        .isEqualTo(names);
  }

  @Test
  void refusesToOfferMoreThanItMaySee() {
    assertThatThrownBy(() -> NodeGpus.discover(2L, Map.of(VISIBLE, "1"), List.of()))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("--gpu is 2")
        .hasMessageContaining("only 1");
    assertThat(NodeGpus.discover(1L, Map.of(VISIBLE, "3,1"), List.of()).name(0)).isEqualTo("3");
  }

  @Test
  void aListerThatFailsStopsTheStartUnlessTheNumberIsGiven() {
    List<String> two = List.of("printf", "GPU 0: A\\n  MIG 1g Device 0\\nGPU 1: B\\n");
    assertThat(NodeGpus.discover(null, Map.of(), two).names()).containsExactly("0", "1");
    assertThat(NodeGpus.discover(null, Map.of(), List.of()).names()).isEmpty();
    assertThat(NodeGpus.discover(0L, Map.of(), BROKEN).names()).isEmpty();
    assertThatThrownBy(() -> NodeGpus.discover(null, Map.of(), BROKEN))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("exited 255: no driver")
        .hasMessageContaining("--gpu");
  }

  @Test
  void aNumberMeansToATaskWhatItMeansToTheAgent() {
    Map<String, String> variables = new HashMap<>(Map.of(ORDER, "FASTEST_FIRST"));
    NodeGpus.discover(null, Map.of(VISIBLE, "3,1", ORDER, "PCI_BUS_ID"), List.of())
        .assign(List.of(1), variables);
    assertThat(variables).isEqualTo(Map.of(VISIBLE, "1", ORDER, "PCI_BUS_ID"));

    NodeGpus.discover(2L, Map.of(), List.of()).assign(List.of(0, 1), variables);
    assertThat(variables).isEqualTo(Map.of(VISIBLE, "0,1"));
  }
}
