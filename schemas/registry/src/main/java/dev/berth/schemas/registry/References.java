package dev.berth.schemas.registry;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.schemas.SetupException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.Schema;

/** Writes the types that a registered schema takes from other subjects into the schema itself. */
final class References {
  private static final int MAX_REFERENCES = 200;
  private static final Pattern CONTEXT = Pattern.compile(":\\.[^:]*:");

  private final BiFunction<String, Integer, Optional<JsonNode>> versions;
  private final Set<String> seen = new HashSet<>();

  /** Each comes after those that it uses. */
  private final List<String> texts = new ArrayList<>();

  private References(BiFunction<String, Integer, Optional<JsonNode>> versions) {
    this.versions = versions;
  }

  /**
   * A schema that cannot be made whole is returned as it is, so its reader names the missing type.
   *
   * @param versions fetches a subject's version
   * @throws SetupException if that fails
   */
  static String inline(JsonNode answer, BiFunction<String, Integer, Optional<JsonNode>> versions) {
    String own = answer.path("schema").asText();
    if (answer.path("references").isEmpty()) {
      return own;
    }
    References references = new References(versions);
    references.collect(answer, "");
    try {
      Schema.Parser parser = new Schema.Parser().setValidateDefaults(false);
      references.texts.forEach(parser::parse);
      return parser.parse(own).toString();
    } catch (RuntimeException | StackOverflowError e) {
      return own;
    }
  }

  private void collect(JsonNode referrer, String askedSubject) {
    // A subject that names no context is in the context of the schema that refers to it.
    Matcher context = CONTEXT.matcher(referrer.path("subject").asText(askedSubject));
    String inherited = context.lookingAt() ? context.group() : "";
    for (JsonNode reference : referrer.path("references")) {
      String named = reference.path("subject").asText();
      String subject = CONTEXT.matcher(named).lookingAt() ? named : inherited + named;
      int version = reference.path("version").asInt();
      if (seen.size() < MAX_REFERENCES && seen.add(subject + "/" + version)) {
        versions
            .apply(subject, version)
            .ifPresent(
                found -> {
                  collect(found, subject);
                  texts.add(found.path("schema").asText());
                });
      }
    }
  }
}
