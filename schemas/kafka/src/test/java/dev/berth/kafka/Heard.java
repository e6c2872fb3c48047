package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Writes down what a listener is told, a line for each call. */
final class Heard<T> implements Listener<T> {
  final List<String> lines = new CopyOnWriteArrayList<>();
  final List<String> unknown = new CopyOnWriteArrayList<>();
  final List<SetupException> troubles = new CopyOnWriteArrayList<>();

  @Override
  public void onEntry(Entry<T> entry) {
    lines.add(entry.key() + (entry.value() == null ? " gone" : ""));
  }

  @Override
  public void onCaughtUp() {
    lines.add("caught up");
  }

  @Override
  public void onRestart() {
    lines.add("restart");
  }

  @Override
  public void onGap(String topic, int partition, long from, long to) {
    lines.add("gap " + from + ".." + to);
  }

  @Override
  public void onUndecodable(String topic, int partition, long offset, String reason) {
    lines.add("skipped " + offset);
  }

  @Override
  public void onUnknownValue(String key) {
    unknown.add(key);
  }

  @Override
  public void onTrouble(SetupException trouble) {
    troubles.add(trouble);
  }
}
