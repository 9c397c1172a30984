package io.tidewater.cli;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Holds the product's classes to the layout of the modules. */
class LayoutTest {
  private static final List<String> MODULES =
      List.of("watermarks", "operators", "sinks", "streams", "jobs", "broker", "cli");
  private static final String[] WAY_TO_PARQUET = {
    root("operators.decode"),
    root("operators.json"),
    root("operators.format.internal.text"),
    root("operators.format.internal.values"),
    root("operators.format.internal.envelope"),
    root("operators.format.internal.rows"),
    root("operators.format.internal.rules"),
    root("operators.source"),
    root("sinks")
  };
  private static final JavaClasses PRODUCT =
      new ClassFileImporter().importPaths(MODULES.stream().map(LayoutTest::classesOf).toList());

  @ParameterizedTest
  @FieldSource("MODULES")
  void aModuleStaysUnderItsRootPackage(String module) {
    classes()
        .should()
        .resideInAPackage(root(module))
        .check(new ClassFileImporter().importPath(classesOf(module)));
  }

  @ParameterizedTest
  @CsvSource({
    "watermarks, watermarks",
    "operators, operators watermarks",
    "sinks, sinks",
    "streams, streams watermarks operators sinks",
    "jobs, jobs watermarks operators sinks streams",
    "broker, broker",
    "cli, cli broker jobs operators sinks streams"
  })
  void aModuleUsesOnlyTheModulesBelowIt(String module, String allowed) {
    String[] roots = Stream.of(allowed.split(" ")).map(LayoutTest::root).toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(root(module))
        .should()
        .dependOnClassesThat(resideInAPackage("io.tidewater..").and(not(resideInAnyPackage(roots))))
        .check(PRODUCT);
  }

  @ParameterizedTest
  @CsvSource({"watermarks, kafka", "sinks, kafka", "watermarks, iceberg", "operators, iceberg"})
  void aLibraryKnowsOnlyItsOwnEndOfThePipeline(String module, String foreign) {
    noClasses()
        .that()
        .resideInAPackage(root(module))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(".." + foreign + "..")
        .check(PRODUCT);
  }

  @Test
  void theSinksInternalsAreItsOwn() {
    noClasses()
        .that()
        .resideOutsideOfPackage(root("sinks"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(root("sinks.internal"))
        .check(PRODUCT);
  }

  @Test
  void theSinksInternalsUseOnlyFlinksRows() {
    noClasses()
        .that()
        .resideInAPackage(root("sinks.internal"))
        .and()
        .resideOutsideOfPackage(root("sinks.internal.flink"))
        .should()
        .dependOnClassesThat(
            resideInAPackage("org.apache.flink..")
                // A binary row lies in memory segments.
                .and(
                    not(
                        resideInAnyPackage(
                            "org.apache.flink.table..", "org.apache.flink.core.memory"))))
        .because("they must run in a simulation, without a cluster")
        .check(PRODUCT);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.tidewater.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void noPackageHasOverThirtyFiles() {
    assertThat(topLevelClasses().collect(groupingBy(JavaClass::getPackageName, counting())))
        .isNotEmpty()
        .allSatisfy((name, files) -> assertThat(files).as(name).isLessThanOrEqualTo(30));
  }

  @Test
  void noClassNameIsUsedTwice() {
    assertThat(topLevelClasses().map(JavaClass::getSimpleName))
        .filteredOn(name -> !name.equals("package-info"))
        .isNotEmpty()
        .doesNotHaveDuplicates();
  }

  @Test
  void everyPackageIsNullMarked() {
    assertThat(PRODUCT.stream().map(JavaClass::getPackage).distinct())
        .isNotEmpty()
        .filteredOn(each -> !each.isAnnotatedWith(NullMarked.class))
        .as("packages without @NullMarked")
        .isEmpty();
  }

  @Test
  void onlyColumnsWithTheirOwnFormatPayForADateFormatter() {
    noClasses()
        .that()
        .resideInAnyPackage(WAY_TO_PARQUET)
        .and()
        .doNotHaveFullyQualifiedName("io.tidewater.operators.format.internal.text.PatternText")
        .should()
        .dependOnClassesThat(nameMatching("java\\.time\\.format\\.DateTimeFormatter.*"))
        .check(PRODUCT);
  }

  // The patterns also match the copies that Flink and Iceberg shade.
  @ParameterizedTest
  @CsvSource({".*\\.jackson\\.databind\\..*", ".*\\.kryo\\..*", "java\\.lang\\.reflect\\..*"})
  void theWayFromBytesToParquetAvoidsSlowTools(String slow) {
    noClasses()
        .that()
        .resideInAnyPackage(WAY_TO_PARQUET)
        .should()
        .dependOnClassesThat(nameMatching(slow))
        .check(PRODUCT);
  }

  @Test
  void nothingWritesEqualityDeletes() {
    noClasses()
        .should()
        .dependOnClassesThat(
            nameMatching(
                "org\\.apache\\.iceberg\\..*(Equality\\w*Writer|DeltaWriter|TaskWriterFactory).*"))
        .orShould()
        .accessTargetWhere(target(nameMatching("(new|build)Eq\\w*Writer|ofEqualityDeletes")))
        .check(PRODUCT);
  }

  private static Stream<JavaClass> topLevelClasses() {
    return PRODUCT.stream().filter(JavaClass::isTopLevelClass);
  }

  private static String root(String name) {
    return "io.tidewater." + name + "..";
  }

  private static Path classesOf(String module) {
    return Path.of("..", module, "target", "classes").toAbsolutePath().normalize();
  }
}
