package dev.berth.schemas.spec;

/** The value of {@code stdout} or {@code stderr}: a path with placeholders. */
public record OutputPath(String template) {
  static long check(String key, String template) {
    Expect.line(key, template, Limits.PATH_BYTES);
    String path = new OutputPath(template).of("job", 0, 0);
    if (!path.startsWith("/") || path.endsWith("/")) {
      throw Expect.invalid(
          key, "expected the absolute path of a file, found " + Text.quote(template));
    }
    if (path.contains("{")) {
      throw Expect.invalid(
          key,
          "expected only {job}, {instance} and {attempt} in braces, found " + Text.quote(template));
    }
    return template.length();
  }

  public String of(String job, int instance, long attemptId) {
    return template
        .replace("{job}", job)
        .replace("{instance}", Integer.toString(instance))
        .replace("{attempt}", Long.toString(attemptId));
  }

  /**
   * The directory that is the same for every attempt. It must exist, and those under it are made.
   */
  public String fixedDirectory() {
    int placeholder = template.indexOf('{');
    return template.substring(
        0, template.lastIndexOf('/', placeholder < 0 ? template.length() : placeholder) + 1);
  }
}
