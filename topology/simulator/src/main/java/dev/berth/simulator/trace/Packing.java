package dev.berth.simulator.trace;

import dev.berth.avro.JobSpec;
import dev.berth.avro.Placement;
import dev.berth.avro.QueueOrder;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;

/** Where a GPU trace's pods went. Those that did not fit have no placement. */
public record Packing(GpuTrace trace, List<Placement> placements) {
  /** Submits the pods one by one, with a pass after each, and tells how many have arrived. */
  public static Packing inMemory(GpuTrace trace, IntConsumer progress) {
    TracePool pool = new TracePool(QueueOrder.FIFO, trace.nodes(), 0);
    List<Placement> placements = new ArrayList<>();
    int arrived = 0;
    for (JobSpec pod : trace.pods()) {
      pool.submit(pod, ++arrived);
      placements.addAll(pool.schedule(arrived));
      progress.accept(arrived);
    }
    return new Packing(trace, placements);
  }

  /** How much of the nodes' total of a resource the placed pods hold, in percent. */
  public double allocatedPercent(String resource) {
    double capacity = trace.nodes().stream().mapToDouble(n -> amount(n.capacity(), resource)).sum();
    double allocated =
        placements.stream().mapToDouble(p -> amount(p.getTask().getResources(), resource)).sum();
    return capacity == 0 ? 0 : 100 * allocated / capacity;
  }

  /** The names of pods and nodes hold nothing that CSV would have to quote. */
  public void writeCsv(Writer out) throws IOException {
    out.write("pod,node,devices\n");
    for (Placement placement : placements) {
      String devices =
          placement.getGpuDevices().stream().map(String::valueOf).collect(Collectors.joining("|"));
      out.write(placement.getJob() + "," + placement.getNode() + "," + devices + "\n");
    }
  }

  private static long amount(Map<String, Long> amounts, String resource) {
    return amounts.getOrDefault(resource, 0L);
  }
}
