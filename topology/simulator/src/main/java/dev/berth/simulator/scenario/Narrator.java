package dev.berth.simulator.scenario;

import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.Rejection;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Text;
import dev.berth.schemas.view.EventText;
import dev.berth.simulator.cluster.Decisions;
import dev.berth.simulator.cluster.Observer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells a run as it goes: each step, and under it the events, with the time since the start. */
final class Narrator implements Observer {
  private final Consumer<String> out;
  private final long startMs;

  Narrator(Consumer<String> out, long startMs) {
    this.out = out;
    this.startMs = startMs;
  }

  void step(Step step, long timeMs) {
    say(timeMs, "> " + step.text());
  }

  void refused(Rejection rejection) {
    Event event = new Event();
    event.setTimeMs(rejection.getTimeMs());
    event.setJob(rejection.getJob());
    event.setRejected(rejection);
    tell(event);
  }

  @Override
  public void decided(@Nullable Command command, long timeMs, Decisions decisions) {
    decisions.events().forEach(this::tell);
  }

  private void tell(Event event) {
    say(event.getTimeMs(), "    " + Text.printable(EventText.of(event)));
  }

  private void say(long timeMs, String text) {
    out.accept("%9s  %s".formatted(Durations.format(timeMs - startMs), text));
  }
}
