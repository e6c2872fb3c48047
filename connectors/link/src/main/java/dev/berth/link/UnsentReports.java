package dev.berth.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.TaskReport;
import dev.berth.schemas.spec.Limits;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reports that wait for a heartbeat, since a few results are enough to fill one. */
final class UnsentReports {
  /** More than a command's other fields and those of a heartbeat that change can take. */
  private static final int ENVELOPE_BYTES = 4_096;

  private static final int REPORT_BYTES = 52;
  private static final int USAGE_BYTES = 48;

  private record Name(long attemptId, long placedMs) {}

  private final int room;
  private final Map<Name, TaskReport> reports = new LinkedHashMap<>();

  UnsentReports(Heartbeat template) {
    room = Limits.COMMAND_BYTES - ENVELOPE_BYTES - template.toString().getBytes(UTF_8).length;
  }

  boolean isEmpty() {
    return reports.isEmpty();
  }

  /** Each takes the place of an earlier one about its attempt. Returns how many bytes they take. */
  long add(List<TaskReport> added) {
    long bytes = 0;
    for (TaskReport report : added) {
      reports.put(new Name(report.getAttemptId(), report.getPlacedMs()), report);
      bytes += bytesOf(report);
    }
    return bytes;
  }

  /** The oldest, as many as one heartbeat holds beside the live figures of that many attempts. */
  List<TaskReport> take(int usages) {
    List<TaskReport> taken = new ArrayList<>();
    int left = room - usages * USAGE_BYTES;
    for (Iterator<TaskReport> all = reports.values().iterator(); all.hasNext(); ) {
      TaskReport report = all.next();
      left -= bytesOf(report);
      if (left < 0 && !taken.isEmpty()) {
        break;
      }
      taken.add(report);
      all.remove();
    }
    return taken;
  }

  private static int bytesOf(TaskReport report) {
    int bytes = REPORT_BYTES + report.getMessage().getBytes(UTF_8).length;
    for (String port : report.getPorts().keySet()) {
      bytes += port.length() + Integer.BYTES + 1;
    }
    return bytes + (report.getResult() == null ? 0 : report.getResult().remaining());
  }
}
