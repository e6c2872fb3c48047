package dev.berth.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.worker.BerthWorker;
import dev.berth.worker.HandlerFailure;
import dev.berth.worker.Task;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;

/** Writes invoices until the JVM is stopped. Start as many as you need. */
public final class InvoiceWorker {
  static final String HANDLER = "invoice";

  /** No retry can mend such an order. */
  static final int BAD_ORDER = 2;

  private static final BigDecimal WITH_TAX = new BigDecimal("1.2");

  private InvoiceWorker() {}

  public static void main(String[] arguments) throws IOException {
    BerthWorker worker = start(Settings.from(arguments));
    Runtime.getRuntime().addShutdownHook(new Thread(worker::close));
  }

  public static BerthWorker start(Map<String, String> settings) {
    return BerthWorker.start(settings, Map.of(HANDLER, InvoiceWorker::invoice));
  }

  /** It may get an order twice, if a worker is killed. Only one result counts. */
  static byte[] invoice(Task task) {
    String cents = new String(task.input(), UTF_8);
    if (!cents.matches("\\d{1,12}")) {
      throw new HandlerFailure(BAD_ORDER, "expected an amount in cents");
    }
    BigDecimal total = new BigDecimal(cents).movePointLeft(2).multiply(WITH_TAX);
    return ("pay " + total.setScale(2, RoundingMode.HALF_UP)).getBytes(UTF_8);
  }
}
