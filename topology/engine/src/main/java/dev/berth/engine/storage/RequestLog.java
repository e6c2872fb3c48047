package dev.berth.engine.storage;

import dev.berth.avro.Reply;
import dev.berth.avro.state.StoredEntry;
import dev.berth.avro.state.StoredRequest;
import dev.berth.engine.work.Bound;
import dev.berth.engine.work.Bounds;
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
  public static final long REMEMBERED_MS = 3_600_000;
  private static final int REMEMBERED_REQUESTS = 200_000;

  /** A stored page, with the number and time of its last request. */
  private record Page(String key, List<String> ids, long last, long lastMs) {
    static Page of(String key, List<StoredRequest> requests) {

      StoredRequest last = requests.get(requests.size() - 1);
      List<String> ids = requests.stream().map(RequestLog::idOf).toList();
      return new Page(key, ids, last.getNumber(), last.getTimeMs());
    }
  }

  private final EntryStore store;
  private final int pageSize;
  private final Deque<Page> pages = new ArrayDeque<>();
  private final Map<String, Page> pageById = new HashMap<>();
  private List<StoredRequest> unsaved = new ArrayList<>();
  private final Map<String, StoredRequest> unsavedById = new HashMap<>();
  private String lastReadKey = "";
  private List<StoredRequest> lastRead = List.of();
  private long last;

  public RequestLog(EntryStore store, Bounds bounds) {
    this.store = store;
    this.pageSize = bounds.of(Bound.ANSWERS_PER_PAGE);
    List<Page> stored = new ArrayList<>();
    store.forEach((key, entry) -> stored.add(Page.of(key, entry.getRequests())));
    stored.sort(Comparator.comparingLong(Page::last));
    stored.forEach(this::list);
    last = pages.isEmpty() ? 0 : pages.getLast().last();
  }

  private static String idOf(StoredRequest request) {
    return idOf(request.getReply().getProducer(), request.getReply().getRequestId());
  }

  /** No producer's name has a slash. */
  private static String idOf(@Nullable String producer, String requestId) {
    return Objects.requireNonNullElse(producer, "") + "/" + requestId;
  }

  private void list(Page page) {
    pages.add(page);
    page.ids().forEach(id -> pageById.put(id, page));
  }

  public @Nullable StoredRequest find(@Nullable String producer, String requestId, long nowMs) {
    String id = idOf(producer, requestId);
    StoredRequest request = unsavedById.get(id);
    Page page = request == null ? pageById.get(id) : null;
    if (page != null) {
      request = latest(read(page), id);
    }
    return request != null && remembers(request.getNumber(), request.getTimeMs(), nowMs)
        ? request
        : null;
  }

  /** A producer that starts over repeats its requests in their order. */
  private List<StoredRequest> read(Page page) {
    if (!page.key().equals(lastReadKey)) {
      lastRead = store.get(page.key()).getRequests();
      lastReadKey = page.key();
    }
    return lastRead;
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
    StoredRequest request = new StoredRequest(++last, nowMs, fingerprint, reply);
    unsaved.add(request);
    unsavedById.put(idOf(request), request);
    if (unsaved.size() == pageSize) {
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
    store.put(page.key(), entry);
    unsaved = new ArrayList<>();
    unsavedById.clear();
    list(page);
    dropOldPages(page.lastMs());
  }

  /** A few at a time, so that the first request after a quiet hour does not pay for them all. */
  private void dropOldPages(long nowMs) {
    for (int i = 0; i < 2 * pageSize; i++) {
      Page oldest = pages.getFirst();
      if (remembers(oldest.last(), oldest.lastMs(), nowMs)) {
        return;
      }
      pages.removeFirst();
      oldest.ids().forEach(id -> pageById.remove(id, oldest));
      store.put(oldest.key(), null);
    }
  }
}
