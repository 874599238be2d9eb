package px.server;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import java.io.ObjectInputStream;
import java.text.Collator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final Map<String, List<String>> MAY_USE =
      Map.of(
          "parser", List.of(),
          "hints", List.of("parser"),
          "catalog", List.of(),
          "plan", List.of("catalog"),
          "optimizer", List.of("parser", "hints", "catalog", "plan"),
          "motion", List.of(),
          "executor", List.of("catalog", "plan", "motion"),
          "server",
              List.of("parser", "hints", "catalog", "plan", "optimizer", "motion", "executor"));

  private static final String TESTS =
      ArchitectureTest.class.getProtectionDomain().getCodeSource().getLocation().getPath();
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains(TESTS))
          .importPackages(MAY_USE.keySet().stream().map(module -> "px." + module).toList());

  @Test
  void arrowsBetweenModulesPointOneWay() {
    LayeredArchitecture modules = layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (String module : MAY_USE.keySet()) {
      modules = modules.layer(module).definedBy("px." + module + "..");
    }
    for (Map.Entry<String, List<String>> module : MAY_USE.entrySet()) {
      var layer = modules.whereLayer(module.getKey());
      modules =
          module.getValue().isEmpty()
              ? layer.mayNotAccessAnyLayer()
              : layer.mayOnlyAccessLayers(module.getValue().toArray(String[]::new));
    }
    modules.check(PRODUCT);
  }

  @Test
  void nothingDeserializesJavaObjectsOrCollatesInPostgresPlace() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(ObjectInputStream.class, Collator.class)
        .check(PRODUCT);
  }
}
