package dev.berth.importers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class YuniKornRoutesTest {
  @Test
  void aRuleIsPassedOverForThoseWhomItsQueueDoesNotAdmit() {
    Imported result = imported("{name: provided}, {name: fixed, value: root.PROD}");

    assertThat(result.routes()).containsExactly("cy > prod", "@ops > prod", "> default");
    assertThat(result.queue("teams.ana").getUsers()).isNull();
    assertThat(result.warnings()).doesNotContain("rerouted");
  }

  @Test
  void parentsAndFiltersAllMustHold() {
    Imported result =
        imported(
            "{name: User, filter: {groups: [dev]}, parent: {name: tag, value: namespace}},"
                + "{name: fixed, value: prod, filter: {users: [di, cy], groups: [qa]}}");

    assertThat(result.routes())
        .containsExactly(
            "ana @dev namespace=teams > teams.ana",
            "j.doe @dev namespace=teams > teams.j_dot_doe",
            "di @ops > prod",
            "cy > prod",
            "> default");
    assertThat(result.warnings())
        .contains(
            "rule 2: a route cannot ask for two groups",
            "its ACL admits cy, @ops, and rules lead di there");
  }

  @Test
  void withoutProvidedAQueueAdmitsOnlyThoseWhoAreLedThere() {
    Imported result =
        imported(
            "{name: provided, filter: {users: [boss]}}, {name: user, parent: {name: fixed, value: teams}}");

    assertThat(result.queue("teams.ana").getUsers()).containsExactly("boss", "ana");
    assertThat(result.queue("prod").getUsers()).isEmpty();
    assertThat(result.queue("default").getUsers()).isNull();
  }

  @Test
  void filtersThatRoutesCannotExpressLetNobodyThrough() {
    Imported result =
        imported(
            "{name: fixed, value: teams.ana, filter: {type: deny, users: [bo]}},"
                + "{name: fixed, value: teams.ana, filter: {groups: ['dev.*']}}");

    assertThat(result.routes()).containsExactly("> default");
    assertThat(result.warnings())
        .contains("rule 1: a route cannot leave users out", "rule 2: the pattern \"dev.*\"");
  }

  @Test
  void queuesCreatedOnDemandShareTheirParent() {
    assertThat(
            imported("{name: user, create: true, parent: {name: fixed, value: root.homes}}")
                .routes())
        .containsExactly("> homes");
    assertThat(imported("{name: user, parent: {name: fixed, value: root.homes}}").routes())
        .containsExactly("> default");
  }

  @Test
  void limitsBindGroupsAndNamedUsers() {
    Imported result =
        Imported.from(
            """
        partitions:
          - queues:
              - name: root
                submitacl: "*"
                limits: [{groups: [dev], maxresources: {vcore: 8}}]
                queues:
                  - name: a
                    limits:
                      - {users: [bo], groups: [dev, qa], maxresources: {vcore: 10}}
                      - {groups: ["*"], maxresources: {vcore: 1}}
        """);

    assertThat(result.queue("a").getGroupMax().entrySet())
        .extracting(max -> max.getKey() + " " + max.getValue().getAmounts())
        .containsExactlyInAnyOrder("user=bo {cpu=10000}", "dev {cpu=8000}", "qa {cpu=10000}");
    assertThat(result.pool().getGroups())
        .isEqualTo(Map.of("user=bo", List.of("bo"), "dev", List.of(), "qa", List.of()));
    assertThat(result.warnings()).contains("one for all other groups has no counterpart");
  }

  private static Imported imported(String rules) {
    return Imported.from(
        """
        partitions:
          - placementrules: [%s]
            queues:
              - {name: default, submitacl: "*"}
              - {name: prod, submitacl: cy ops}
              - {name: homes, submitacl: "*", parent: true}
              - {name: teams, submitacl: "*", queues: [{name: ana}, {name: j_dot_doe}]}
        """
            .formatted(rules));
  }
}
