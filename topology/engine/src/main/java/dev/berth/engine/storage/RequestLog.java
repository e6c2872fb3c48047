package dev.berth.engine.storage;

import dev.berth.avro.Reply;
import dev.berth.avro.state.RequestPage;
import dev.berth.avro.state.StoredEntry;
import dev.berth.avro.state.StoredRequest;
import dev.berth.engine.io.Store;
import dev.berth.schemas.state.StateCodec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The answers to recent requests, in a store of their own that is read by key and never loaded. Ids
 * are also listed in pages, in order, so that the oldest can be deleted without a scan.
 */
public final class RequestLog {
  private static final long REMEMBERED_MS = 3_600_000;
  private static final int REMEMBERED_REQUESTS = 200_000;
  private static final int PAGE = 32;
  private static final String OPEN_PAGE = "open";

  private final String pool;
  private final Store store;
  private final StateCodec codec = new StateCodec();
  private final Map<String, StoredRequest> unsaved = new LinkedHashMap<>();
  private final List<String> openPage = new ArrayList<>();
  private long last;

  public RequestLog(String pool, Store store) {
    this.pool = pool;
    this.store = store;
    StoredEntry open = read(OPEN_PAGE);
    if (open != null) {
      last = open.getPage().getLast();
      openPage.addAll(open.getPage().getIds());
    }
  }

  private @Nullable StoredEntry read(String key) {
    byte[] bytes = store.get(key);
    return bytes == null ? null : Loader.decode(codec, pool, key, bytes);
  }

  private static String keyOf(String requestId) {
    return "id/" + requestId;
  }

  public @Nullable StoredRequest find(String requestId, long nowMs) {
    StoredRequest request = unsaved.get(requestId);
    if (request == null) {
      StoredEntry entry = read(keyOf(requestId));
      request = entry == null ? null : entry.getRequest();
    }
    boolean remembered =
        request != null
            && nowMs - request.getTimeMs() <= REMEMBERED_MS
            && last - request.getNumber() < REMEMBERED_REQUESTS;
    return remembered ? request : null;
  }

  public void add(long fingerprint, Reply reply, long nowMs) {
    if (unsaved.containsKey(reply.getRequestId())) {
      save();
    }
    unsaved.put(reply.getRequestId(), new StoredRequest(++last, nowMs, fingerprint, reply));
  }

  public void save() {
    if (unsaved.isEmpty()) {
      return;
    }
    unsaved.forEach(
        (id, request) -> {
          StoredEntry entry = new StoredEntry();
          entry.setRequest(request);
          store.put(keyOf(id), codec.encode(entry));
          openPage.add(id);
          if (openPage.size() == PAGE) {
            putPage("page/" + request.getNumber(), request.getNumber());
            openPage.clear();
            deletePage(request.getNumber() - REMEMBERED_REQUESTS);
          }
        });
    unsaved.clear();
    putPage(OPEN_PAGE, last);
  }

  private void putPage(String key, long number) {
    StoredEntry entry = new StoredEntry();
    entry.setPage(new RequestPage(number, openPage));
    store.put(key, codec.encode(entry));
  }

  private void deletePage(long number) {
    StoredEntry page = number > 0 ? read("page/" + number) : null;
    if (page == null) {
      return;
    }
    for (String id : page.getPage().getIds()) {
      StoredEntry entry = read(keyOf(id));
      // An id may have been used again after it was forgotten.
      if (entry != null && entry.getRequest().getNumber() <= number) {
        store.delete(keyOf(id));
      }
    }
    store.delete("page/" + number);
  }
}
