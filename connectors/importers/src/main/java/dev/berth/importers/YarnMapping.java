package dev.berth.importers;

import dev.berth.schemas.files.Source;
import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of YARN's mapping rules, from either of its two notations.
 *
 * @param audience null if it picks applications by their name
 * @param target a path, which may hold YARN's variables
 */
record YarnMapping(
    String title,
    @Nullable Audience audience,
    Action action,
    String target,
    Fallback fallback,
    boolean creates) {
  enum Action {
    PLACE,
    REJECT,
    SET_DEFAULT
  }

  /** What happens if the target is no leaf. */
  enum Fallback {
    SKIP,
    DEFAULT,
    REJECT
  }

  /** Reads {@code u:ana:etl,g:ops:prod}, whose first valid mapping counts. */
  static List<YarnMapping> fromList(HadoopProperty setting) {
    List<YarnMapping> mappings = new ArrayList<>();
    for (String item : setting.values()) {
      List<String> fields = Arrays.stream(item.split(":", -1)).map(String::strip).toList();
      if (fields.size() != 3 || fields.contains("") || !List.of("u", "g").contains(fields.get(0))) {
        throw setting.refusal(
            "expected a mapping like u:ana:etl or g:ops:prod, found " + Text.quote(item));
      }
      String name = fields.get(1);
      Audience audience =
          fields.get(0).equals("g")
              ? Audience.ofGroup(name)
              : name.equals("%user") ? Audience.ALL : Audience.ofUser(name);
      mappings.add(
          new YarnMapping(
              "the mapping " + Text.quote(item),
              audience,
              Action.PLACE,
              fields.get(2),
              Fallback.SKIP,
              true));
    }
    return mappings;
  }

  static List<YarnMapping> fromJson(HadoopProperty setting) {
    List<YarnMapping> mappings = new ArrayList<>();
    try {
      for (Value rule :
          new Source("its JSON", setting.value()).asJson().document().require("rules").items()) {
        mappings.add(fromJson("mapping rule " + (mappings.size() + 1), rule));
      }
    } catch (Refusal refusal) {
      throw setting.refusal(refusal.getMessage());
    }
    return mappings;
  }

  private static YarnMapping fromJson(String title, Value rule) {
    Value policy = rule.require("policy");
    Value parentKey = rule.get("parentQueue");
    String parent = parentKey == null ? "" : parentKey.text() + ".";
    String target =
        switch (policy.text()) {
          case "reject" -> "";
          case "specified" -> "%specified";
          case "defaultQueue" -> "%default";
          case "setDefaultQueue" -> rule.require("value").text();
          case "custom" -> rule.require("customPlacement").text();
          case "user" -> parent + "%user";
          case "primaryGroup" -> parent + "%primary_group";
          case "secondaryGroup" -> parent + "%secondary_group";
          case "primaryGroupUser" -> parent + "%primary_group.%user";
          case "secondaryGroupUser" -> parent + "%secondary_group.%user";
          case "applicationName" -> parent + "%application";
          default -> throw policy.refusal("YARN has no policy " + Text.quote(policy.text()));
        };
    Action action =
        switch (policy.text()) {
          case "reject" -> Action.REJECT;
          case "setDefaultQueue" -> Action.SET_DEFAULT;
          default -> Action.PLACE;
        };
    Value create = rule.get("create");
    return new YarnMapping(
        title,
        audience(rule),
        action,
        target,
        fallback(rule.get("fallbackResult")),
        create == null || create.bool());
  }

  private static @Nullable Audience audience(Value rule) {
    Value type = rule.require("type");
    String name = rule.require("matches").text();
    return switch (type.text()) {
      case "user" -> name.equals("*") ? Audience.ALL : Audience.ofUser(name);
      case "group" -> Audience.ofGroup(name);
      case "application" -> null;
      default ->
          throw type.refusal(
              "expected user, group or application, found " + Text.quote(type.text()));
    };
  }

  private static Fallback fallback(@Nullable Value result) {
    if (result == null) {
      return Fallback.SKIP;
    }
    return switch (result.text()) {
      case "skip" -> Fallback.SKIP;
      case "placeDefault" -> Fallback.DEFAULT;
      case "reject" -> Fallback.REJECT;
      default ->
          throw result.refusal(
              "expected skip, placeDefault or reject, found " + Text.quote(result.text()));
    };
  }
}
