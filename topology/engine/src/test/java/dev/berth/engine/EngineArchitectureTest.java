package dev.berth.engine;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleNameContaining;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.methods;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the part of "one writer" that the compiler cannot. */
class EngineArchitectureTest {
  private static final JavaClasses ENGINE =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .importPackages("dev.berth.engine");

  private static final String STATE = "..engine.state";
  private static final String[] OUTPUTS = {
    "..engine.events", "..engine.status", "..engine.storage"
  };

  @Test
  void noPublicFieldCanBeAssigned() {
    fields().that().arePublic().or().areProtected().should().beFinal().check(ENGINE);
  }

  @Test
  void noFieldOfTheStateHandsOutSomethingToChange() {
    fields()
        .that()
        .arePublic()
        .and()
        .areDeclaredInClassesThat(resideInAnyPackage(STATE))
        .should()
        .notHaveRawType(
            simpleNameContaining("Mutable")
                .or(simpleNameContaining("Set"))
                .or(simpleNameContaining("Map"))
                .or(simpleNameContaining("Stored")))
        .check(ENGINE);
  }

  /** Marks, a walk's place in the order and a trial's counts are no part of the state. */
  @Test
  void onlyAWriterHasAPublicMethodThatIsCalledForItsEffect() {
    methods()
        .that()
        .arePublic()
        .and()
        .areNotStatic()
        .and()
        .haveRawReturnType(void.class)
        .and()
        .doNotHaveName("forEachObject")
        .and()
        .areDeclaredInClassesThat(resideInAnyPackage(STATE))
        .should()
        .beDeclaredInClassesThat()
        .haveNameMatching(".*(Writer|Changes|FairOrder|TrialSpread)")
        .check(ENGINE);
  }

  @Test
  void outputsUseNoWriterAndNoRule() {
    noClasses()
        .that()
        .resideInAnyPackage(OUTPUTS)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("..engine..")
                .and(DescribedPredicate.not(resideInAnyPackage(OUTPUTS)))
                .and(
                    DescribedPredicate.not(
                        resideInAnyPackage(STATE, "..resources", "..work", "..io")))
                .or(simpleNameContaining("Writer").and(resideInAnyPackage(STATE))))
        .check(ENGINE);
  }

  @Test
  void theStateKnowsNoRuleAndNoOutput() {
    noClasses()
        .that()
        .resideInAPackage(STATE)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("..engine..")
                .and(DescribedPredicate.not(resideInAnyPackage(STATE, "..resources", "..work"))))
        .check(ENGINE);
  }

  /** Storage fills only the envelope of the request log's pages. */
  @Test
  void onlyTheStateFillsItsRecords() {
    Stream<JavaMethodCall> setters =
        ENGINE.that(DescribedPredicate.not(resideInAnyPackage(STATE))).stream()
            .flatMap(type -> type.getMethodCallsFromSelf().stream())
            .filter(call -> call.getTargetOwner().getPackageName().equals("dev.berth.avro.state"))
            .filter(call -> call.getName().matches("set.*|put"));

    assertThat(setters).extracting(JavaMethodCall::getName).containsExactly("setRequests");
  }
}
