package dev.berth.engine.storage;

import dev.berth.avro.Reply;
import dev.berth.avro.state.StoredEntry;
import dev.berth.avro.state.StoredRequest;
import dev.berth.engine.io.Store;
import dev.berth.schemas.state.StateCodec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The answers to recent requests. They are stored in pages, each written once and deleted whole,
 * and only their ids are in the heap. So a new request costs no read, and a part of one write.
 */
public final class RequestLog {
  private static final long REMEMBERED_MS = 3_600_000;
  private static final int REMEMBERED_REQUESTS = 200_000;

  /** Even a page of the longest rejections stays under Kafka's limit on a record. */
  private static final int PAGE = 32;

  /** A stored page, with the number and time of its last request. */
  private record Page(String key, List<String> ids, long last, long lastMs) {
    static Page of(String key, List<StoredRequest> requests) {
      if (requests.isEmpty()) {
        return new Page(key, List.of(), 0, 0);
      }
      StoredRequest last = requests.get(requests.size() - 1);
      List<String> ids = requests.stream().map(RequestLog::idOf).toList();
      return new Page(key, ids, last.getNumber(), last.getTimeMs());
    }
  }

  private final String pool;
  private final Store store;
  private final StateCodec codec = new StateCodec();
  private final Deque<Page> pages = new ArrayDeque<>();
  private final Map<String, Page> pageById = new HashMap<>();
  private List<StoredRequest> unsaved = new ArrayList<>();
  private long last;

  public RequestLog(String pool, Store store) {
    this.pool = pool;
    this.store = store;
    List<Page> stored = new ArrayList<>();
    store.forEach((key, bytes) -> stored.add(Page.of(key, decode(key, bytes))));
    stored.sort(Comparator.comparingLong(Page::last).thenComparing(Page::key));
    stored.forEach(this::list);
    last = pages.isEmpty() ? 0 : pages.getLast().last();
  }

  /** Format 1 has an entry for each request, and lists of ids that read as empty pages. */
  private List<StoredRequest> decode(String key, byte[] bytes) {
    StoredEntry entry = Loader.decode(codec, pool, key, bytes);
    return entry.getRequest() == null
        ? Objects.requireNonNullElse(entry.getRequests(), List.of())
        : List.of(entry.getRequest());
  }

  private static String idOf(StoredRequest request) {
    return request.getReply().getRequestId();
  }

  private void list(Page page) {
    pages.add(page);
    page.ids().forEach(id -> pageById.put(id, page));
  }

  public @Nullable StoredRequest find(String requestId, long nowMs) {
    StoredRequest request = latest(unsaved, requestId);
    Page page = request == null ? pageById.get(requestId) : null;
    if (page != null) {
      request =
          latest(decode(page.key(), Objects.requireNonNull(store.get(page.key()))), requestId);
    }
    return request != null && remembers(request.getNumber(), request.getTimeMs(), nowMs)
        ? request
        : null;
  }

  /** An id may be used again once it has been forgotten. */
  private static @Nullable StoredRequest latest(List<StoredRequest> requests, String requestId) {
    for (int i = requests.size() - 1; i >= 0; i--) {
      if (idOf(requests.get(i)).equals(requestId)) {
        return requests.get(i);
      }
    }
    return null;
  }

  private boolean remembers(long number, long timeMs, long nowMs) {
    return nowMs - timeMs <= REMEMBERED_MS && last - number < REMEMBERED_REQUESTS;
  }

  public void add(long fingerprint, Reply reply, long nowMs) {
    unsaved.add(new StoredRequest(++last, nowMs, fingerprint, reply));
    if (unsaved.size() == PAGE) {
      save();
    }
  }

  public void save() {
    if (unsaved.isEmpty()) {
      return;
    }
    Page page = Page.of("answers/" + last, unsaved);
    StoredEntry entry = new StoredEntry();
    entry.setRequests(unsaved);
    store.put(page.key(), codec.encode(entry));
    unsaved = new ArrayList<>();
    list(page);
    dropOldPages(page.lastMs());
  }

  /** A few at a time, so that the first request after a quiet hour does not pay for them all. */
  private void dropOldPages(long nowMs) {
    for (int i = 0; i < 2 * PAGE; i++) {
      Page oldest = pages.getFirst();
      if (remembers(oldest.last(), oldest.lastMs(), nowMs)) {
        return;
      }
      pages.removeFirst();
      oldest.ids().forEach(id -> pageById.remove(id, oldest));
      store.delete(oldest.key());
    }
  }
}
