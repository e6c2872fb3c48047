package dev.berth.gateway.http;

/**
 * Who made a request, and what they may do. An admin without a token is the gateway's own account
 * or root, whose name is only a claim: the scheduler's check of ownership then guards against
 * slips, and no more.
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
      throw Problem.forbidden(
          "only an admin may "
              + toDo
              + (tokens ? "; ask one, or use an admin's token" : "; ask one"));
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
          "only %s or an admin may %s, and %s"
              .formatted(owner, toDo, tokens ? "this token is " + user + "'s" : "you are " + user));
    }
  }

  /**
   * The request id for an idempotency key. Each proven user has ids of their own, so nobody can
   * read or block another's answer by reusing a key.
   */
  public String requestId(String key) {
    return isProven() ? user + "/" + key : key;
  }

  /** Whose share of the gateway a request counts against. Claiming a name gains none. */
  String share() {
    return isProven() ? user : "the gateway's own account";
  }

  private boolean isProven() {
    return tokens || role != Role.ADMIN;
  }
}
