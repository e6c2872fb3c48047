package dev.berth.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HeapTest {
  private static final class Item extends Heap.Element {
    final int id;
    int priority;
    double share;

    Item(int id) {
      this.id = id;
    }
  }

  private static final Comparator<Item> ORDER =
      Comparator.<Item>comparingInt(item -> item.priority)
          .thenComparingDouble(item -> item.share)
          .thenComparingInt(item -> item.id);

  @Test
  void theFirstIsTheLeastThroughAnyChanges() {
    Random random = new Random(1);
    List<Item> items = IntStream.range(0, 40).mapToObj(Item::new).toList();
    Heap<Item> heap = new Heap<>();
    for (int step = 0; step < 10_000; step++) {
      Item item = items.get(random.nextInt(items.size()));
      // It fills and empties by turns.
      if (step / 500 % 2 == 0 && random.nextInt(4) > 0) {
        item.priority = random.nextInt(3) - 1;
        item.share = (random.nextInt(9) - 4) / 3.0;
        heap.put(item, item.priority, Heap.keyOf(item.share), 0, item.id);
      } else if (item.listed()) {
        heap.remove(item);
      }

      int divisor = 1 + random.nextInt(50);
      Predicate<Item> some = other -> other.id % divisor == 0;
      assertThat(heap.first()).isSameAs(least(items, other -> true));
      assertThat(heap.first(some)).isSameAs(least(items, some));
    }
  }

  private static Item least(List<Item> items, Predicate<Item> accept) {
    return items.stream().filter(Item::listed).filter(accept).min(ORDER).orElse(null);
  }
}
