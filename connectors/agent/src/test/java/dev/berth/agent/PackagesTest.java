package dev.berth.agent;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds what each package's comment says that it may touch. */
class PackagesTest {
  private static final JavaClasses AGENT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .importPackages("dev.berth.agent", "dev.berth.link");

  @ParameterizedTest
  @CsvSource({
    "link, agent java.nio.file",
    "agent.node, kafka link agent.disk agent.driver agent.output agent.attempts",
    "agent.cgroup, kafka link agent.node agent.disk agent.driver agent.attempts",
    "agent.supply, kafka link agent.disk agent.driver agent.attempts",
    "agent.container, kafka link agent.driver agent.attempts",
    "agent.disk, kafka link agent.driver agent.output agent.attempts",
    "agent.driver, kafka link agent.output agent.attempts",
    "agent.output, kafka link agent.driver agent.attempts",
    "agent.attempts, kafka"
  })
  void aPackageKeepsAwayFrom(String name, String forbidden) {
    noClasses()
        .that()
        .resideInAPackage("dev.berth." + name)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            Stream.of(forbidden.split(" ")).map(part -> ".." + part + "..").toArray(String[]::new))
        .check(AGENT);
  }

  @Test
  void theLinkAndTheAttemptsHandleNoProcess() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.berth.link", "dev.berth.agent.attempts")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.Process(Builder|Handle|Stat|Driver)?")
        .check(AGENT);
  }
}
