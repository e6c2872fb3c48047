package dev.berth.gateway.http;

/**
 * Who made a request, and what they may do. Without tokens the name is only a claim and everyone is
 * an admin: the scheduler's check of ownership then guards against slips, and no more.
 *
 * @param tokens whether a token proved the name
 */
public record Caller(String user, Role role, boolean tokens) {
  public enum Role {
    VIEWER,
    USER,
    ADMIN
  }

  public void requireAdmin(String toDo) {
    if (role != Role.ADMIN) {
      throw Problem.forbidden("only an admin may " + toDo + "; ask one, or use an admin's token");
    }
  }

  public void requireWriter() {
    if (role == Role.VIEWER) {
      throw Problem.forbidden("a viewer may change nothing; use a token with the role user");
    }
  }

  /** Refuses to let anyone but {@code owner} or an admin do something. */
  public void requireOwner(String owner, String toDo) {
    if (role != Role.ADMIN && !user.equals(owner)) {
      throw Problem.forbidden(
          "only %s or an admin may %s, and this token is %s's".formatted(owner, toDo, user));
    }
  }

  /**
   * The request id for an idempotency key. Each proven user has ids of their own, so nobody can
   * read or block another's answer by reusing a key.
   */
  public String requestId(String key) {
    return tokens ? user + "/" + key : key;
  }
}
