package dev.berth.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.Timer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds docs/architecture.md's arrows, here because this module sees all the others. */
class ArchitectureTest {
  private static final JavaClasses BERTH =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .importPackages("dev.berth");

  private static final Set<String> UNREPEATABLE =
      Set.of(
          "currentTimeMillis",
          "nanoTime",
          "now",
          "systemDefault",
          "random",
          "randomUUID",
          "shuffle",
          "identityHashCode",
          "parallel",
          "parallelStream",
          "getenv",
          "out",
          "err");

  private static String[] packagesOf(String parts) {
    return Stream.of(parts.split(" ", -1))
        .map(name -> "dev.berth." + name + "..")
        .toArray(String[]::new);
  }

  @ParameterizedTest
  @CsvSource({
    "schemas, avro",
    "schemas.host, schemas.host",
    "engine, avro schemas",
    "simulator, avro schemas engine",
    "streams, avro schemas engine kafka",
    "embedded, avro schemas",
    "kafka, avro schemas",
    "importers, avro schemas",
    "client, avro schemas kafka",
    "link, avro schemas kafka",
    "worker, avro schemas kafka link client",
    "test, avro schemas kafka client worker streams embedded",
    "agent, avro schemas kafka link",
    "gateway, avro schemas kafka analytics",
    "analytics, avro schemas kafka"
  })
  void eachPartUsesOnlyWhatItsArrowsAllow(String part, String allowed) {
    String[] packages = packagesOf(part + " " + allowed);
    noClasses()
        .that()
        .resideInAPackage(packages[0])
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("dev.berth..")
                .and(DescribedPredicate.not(resideInAnyPackage(packages))))
        .check(BERTH);
  }

  @Test
  void clientCommandsReachOnlyTheGateway() {
    noClasses()
        .that()
        .resideInAnyPackage(packagesOf("cli.api cli.jobs cli.pool cli.terminal"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packagesOf("kafka streams engine simulator embedded agent"))
        .check(BERTH);
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("dev.berth.(**)").should().beFreeOfCycles().check(BERTH);
  }

  @Test
  void theEngineHasNoKafkaFilesNetworkOrThreads() {
    noClasses()
        .that()
        .resideInAPackage("dev.berth.engine..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "org.apache.kafka..",
                    "org.slf4j..",
                    "dev.berth.schemas.registry..",
                    "java.net..",
                    "java.nio.file..",
                    "java.nio.channels..",
                    "java.util.concurrent..",
                    "java.util.random..")
                .or(JavaClass.Predicates.simpleNameContaining("File"))
                .or(belongToAnyOf(Thread.class, Timer.class, ProcessBuilder.class, Runtime.class))
                .or(belongToAnyOf(Clock.class, InstantSource.class))
                .or(belongToAnyOf(Random.class, SecureRandom.class, SplittableRandom.class)))
        .check(BERTH);
  }

  @Test
  void theEngineReadsNoClockOrRandomness() {
    noClasses()
        .that()
        .resideInAPackage("dev.berth.engine..")
        .should()
        .accessTargetWhere(
            DescribedPredicate.<JavaAccess<?>>describe(
                "the result differs from run to run",
                access ->
                    access.getTargetOwner().getName().startsWith("java.")
                        && UNREPEATABLE.contains(access.getName())))
        .check(BERTH);
  }

  @Test
  void everyClassIsInAKnownPart() {
    String parts =
        "avro schemas engine simulator streams embedded kafka client link worker test importers agent gateway analytics cli";
    classes().should().resideInAnyPackage(packagesOf(parts)).check(BERTH);
  }

  @Test
  void thePublicClientShowsNothingInternal() {
    Set<JavaClass> shown = new HashSet<>();
    for (JavaClass type : BERTH.that(resideInAnyPackage(packagesOf("client worker test")))) {
      if (isVisible(type.getModifiers())) {
        shown.addAll(signatureTypes(type));
      }
    }

    assertThat(shown)
        .extracting(type -> type.getBaseComponentType().getPackageName())
        .contains("dev.berth.avro")
        .allMatch(
            name ->
                name.matches(
                    "|(java|org\\.apache\\.kafka|org\\.junit)\\..*|dev\\.berth\\.(client|worker|test|avro)"));
  }

  private static List<JavaClass> signatureTypes(JavaClass type) {
    List<JavaClass> types = new ArrayList<>(type.getAllRawSuperclasses());
    type.getInterfaces().forEach(each -> types.addAll(each.getAllInvolvedRawTypes()));
    type.getMembers().stream()
        .filter(member -> isVisible(member.getModifiers()))
        .forEach(member -> types.addAll(member.getAllInvolvedRawTypes()));
    type.getCodeUnits().stream()
        .filter(unit -> isVisible(unit.getModifiers()))
        .forEach(unit -> types.addAll(unit.getExceptionTypes()));
    return types;
  }

  private static boolean isVisible(Set<JavaModifier> modifiers) {
    return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
  }
}
