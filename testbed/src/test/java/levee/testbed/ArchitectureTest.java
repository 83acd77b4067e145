package levee.testbed;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.time.Instant;
import java.util.List;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.model.ledger.Ending;
import levee.model.ledger.Reservation;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TimeRange;
import org.junit.jupiter.api.Test;

/** The rules between modules and packages, checked on the compiled classes of all four modules. */
class ArchitectureTest {
  private static final JavaClasses CLASSES = handWrittenClasses();

  private static JavaClasses handWrittenClasses() {
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    return new ClassFileImporter()
        .withImportOption(
            place ->
                !place.contains("/test-classes/")
                    && !place.contains("/test/levee/")
                    && !place.contains("/jmh_generated/")
                    && !place.contains("/levee/protocol/pb/"))
        .importPackages("levee");
  }

  @Test
  void protocolKnowsNoOtherModule() {
    forbid("levee.protocol..", "levee.model..", "levee.proxy..", "levee.testbed..");
  }

  @Test
  void theProxyDoesNotNeedTheTestbed() {
    forbid("levee.proxy..", "levee.testbed..");
  }

  @Test
  void theModelUsesOnlyTheJdkMathematicsAndTheRangeAndVersionTypes() {
    classes()
        .that()
        .resideInAPackage("levee.model..")
        .should()
        .onlyDependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage(
                    "levee.model..",
                    "java..",
                    "org.jspecify..",
                    "org.apache.commons.math3..",
                    "com.github.benmanes.caffeine..")
                .or(JavaClass.Predicates.belongToAnyOf(TimeRange.class, RiakVersion.class)))
        .check(CLASSES);
  }

  @Test
  void eachStepOfAQuerysPathKnowsOnlyTheStepsAfterIt() {
    List<String> path =
        List.of("app", "admin", "door", "query", "execute", "size", "dispatch", "cluster", "plan");
    for (int step = 1; step < path.size(); step++) {
      forbid(
          "levee.proxy." + path.get(step) + "..",
          path.subList(0, step).stream()
              .map(name -> "levee.proxy." + name + "..")
              .toArray(String[]::new));
    }
  }

  @Test
  void onlyTheDispatcherReservesAndSettles() {
    noClasses()
        .that()
        .resideInAPackage("levee.proxy..")
        .and()
        .resideOutsideOfPackage("levee.proxy.dispatch")
        .should()
        .callMethod(Admission.class, "request", Claim.class)
        .orShould()
        .callMethod(Admission.class, "charge", Claim.class, int.class)
        .orShould()
        .callMethod(Reservation.class, "release", Ending.class)
        .check(CLASSES);
  }

  @Test
  void noTwoClassesOfTheProductShareAName() {
    assertThat(
            CLASSES.stream()
                .filter(
                    type ->
                        type.isTopLevelClass()
                            && !type.getPackageName().startsWith("levee.testbed"))
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void theModelTouchesNoFileSocketThreadOrClock() {
    forbid("levee.model..", "java.net..", "java.nio.file..", "java.nio.channels..");
    noClasses()
        .that()
        .resideInAPackage("levee.model..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("java\\.(io\\.(RandomAccess)?File.*|lang\\.Thread|.*\\.Executors)")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Instant.class, "now")
        .check(CLASSES);
  }

  /** Otherwise every test against the stand-in would compare Levee's formula with itself. */
  @Test
  void theStandInKnowsNothingOfLeveesModel() {
    forbid("levee.testbed.standin..", "levee.model..", "levee.proxy..");
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("levee.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void thereIsNoStaticState() {
    fields()
        .that()
        .areStatic()
        .and()
        .doNotHaveModifier(JavaModifier.SYNTHETIC)
        .should()
        .beFinal()
        .check(CLASSES);
    DescribedPredicate<JavaClass> mutable =
        DescribedPredicate.describe(
            "a holder of changing state",
            type ->
                type.getName()
                    .matches(
                        "java\\.(util\\.(concurrent\\.(?!TimeUnit).*|Random)|lang\\.ThreadLocal)"));
    noFields().that().areStatic().should().haveRawType(mutable).check(CLASSES);
  }

  private static void forbid(String from, String... to) {
    noClasses()
        .that()
        .resideInAPackage(from)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(to)
        .check(CLASSES);
  }
}
