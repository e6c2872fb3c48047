package dev.berth.importers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class YarnRoutesTest {
  private static final String OVERRIDE = "queue-mappings-override.enable=true";

  @Test
  void mappingsKeepTheirOrderAndFindQueuesByShortNames() {
    Imported result =
        imported(
            "queue-mappings=u:cy:bo, g:ops:root.eng.ana,\n u:di:ana, u:ed:eng, u:%user:default, u:flo:bo");

    assertThat(result.routes()).containsExactly("cy > eng.bo", "@ops > eng.ana", "> default");
    assertThat(result.pool().getGroups()).isEqualTo(Map.of("ops", List.of()));
    assertThat(result.warnings())
        .contains(
            "\"u:di:ana\": it leads to no single leaf",
            "\"u:ed:eng\": it leads to no single leaf",
            "\"u:flo:bo\": an earlier rule takes every job",
            "add the members of ops");
  }

  @Test
  void aVariableGivesARouteForEachLeafThatItCanReach() {
    assertThat(imported("queue-mappings=u:%user:eng.%user").routes())
        .containsExactly("ana > eng.ana", "bo > eng.bo");
    assertThat(imported("queue-mappings=u:bo:%user").routes()).containsExactly("bo > eng.bo");
    Imported byGroup = imported("queue-mappings=u:%user:%primary_group.%user");

    assertThat(byGroup.routes())
        .containsExactly(
            "ana @eng > eng.ana",
            "bo @eng > eng.bo",
            "ana @sales > sales.ana",
            "j.doe @sales > sales.j_dot_doe");
    assertThat(byGroup.warnings()).contains("no group is primary");
  }

  @Test
  void queuesCreatedOnDemandShareTheirParent() {
    Imported result =
        imported(
            "root.guests.auto-create-child-queue.enabled=true",
            "queue-mappings=g:visitors:guests.%user");

    assertThat(result.routes()).containsExactly("@visitors > guests");
    assertThat(result.warnings()).contains("its jobs share guests");
  }

  @Test
  void mappingsThatOverruleEveryJobAlsoDecideWhoIsAdmitted() {
    Imported result = imported(OVERRIDE, "queue-mappings=g:ops:guests,u:%user:eng.%user");

    assertThat(result.queue("guests").getUsers()).containsExactly("@ops");
    assertThat(result.queue("eng.bo").getUsers()).containsExactly("bo");
    assertThat(result.queue("sales.ana").getUsers()).isEmpty();
    assertThat(result.queue("default").getUsers()).isNull();
    assertThat(result.warnings()).contains("only those whom a rule leads there: guests, eng.ana");
  }

  @Test
  void usersWhomNoMappingTakesMayStillNameAnyQueue() {
    Imported result = imported(OVERRIDE, "queue-mappings=u:cy:guests");

    assertThat(result.pool().getQueues()).allMatch(queue -> queue.getUsers() == null);
    assertThat(result.warnings()).contains("is not rerouted");
  }

  @Test
  void jsonRulesFollowTheirFallbacks() {
    Imported result =
        imported(
            OVERRIDE,
            "mapping-rule-format=json",
            "queue-mappings=u:old:guests",
            """
        mapping-rule-json={"rules": [
          {"type": "user", "matches": "boss", "policy": "specified"},
          {"type": "application", "matches": "etl", "policy": "defaultQueue"},
          {"type": "user", "matches": "*", "policy": "setDefaultQueue", "value": "root.guests"},
          {"type": "group", "matches": "dev", "policy": "user", "parentQueue": "eng", "fallbackResult": "placeDefault"},
          {"type": "user", "matches": "cy", "policy": "custom", "customPlacement": "root.sales.ana"},
          {"type": "user", "matches": "*", "policy": "reject"},
          {"type": "user", "matches": "di", "policy": "defaultQueue"}]}
        """);

    assertThat(result.routes())
        .containsExactly(
            "ana @dev > eng.ana", "bo @dev > eng.bo", "@dev > guests", "cy > sales.ana");
    assertThat(result.queue("default").getUsers()).containsExactly("boss");
    assertThat(result.warnings())
        .contains(
            "rule 2: a route cannot match a job's name",
            "rule 6: a route cannot reject",
            "rule 7: an earlier rule",
            "queue-mappings was left out");
  }

  @Test
  void routesPastTheLimitAreLeftOut() {
    Imported result =
        imported(
            IntStream.range(0, 1_001)
                .mapToObj(i -> "u:u" + i + ":guests")
                .collect(Collectors.joining(",", "queue-mappings=", "")));

    assertThat(result.routes()).hasSize(1_000);
    assertThat(result.warnings()).contains("\"u:u1000:guests\": the limit is 1,000 routes");
  }

  @Test
  void refusesRulesThatYarnWould() {
    assertThatThrownBy(() -> imported("queue-mappings=ana:guests"))
        .hasMessageContainingAll("f:2:", "expected a mapping like", "ana:guests");
    assertThatThrownBy(
            () -> imported("mapping-rule-json={\"rules\": [", "mapping-rule-format=json"))
        .hasMessageContainingAll("f:2:", "mapping-rule-json");
  }

  private static Imported imported(String... settings) {
    Stream<String> tree =
        Stream.of(
            "root.queues=default,guests,eng,sales",
            "root.eng.queues=ana,bo",
            "root.sales.queues=ana,j_dot_doe");
    return Imported.from(
        Samples.xml(Stream.concat(Stream.of(settings), tree).toArray(String[]::new)));
  }
}
