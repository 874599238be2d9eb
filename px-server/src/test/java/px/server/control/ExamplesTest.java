package px.server.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import px.server.testing.TestCluster;

/** Runs the scripts of sql/examples. {@code -Dpx.regenerate=true} rewrites the expected output. */
class ExamplesTest {
  private static final Path EXPECTED =
      TestCluster.ROOT.resolve("px-server/src/test/resources/examples");

  @TestFactory
  List<DynamicTest> eachPrintsWhatItShould() throws IOException {
    TestCluster.shared().newDatabase("examples", "");
    try (Stream<Path> files = Files.list(TestCluster.ROOT.resolve("sql/examples"))) {
      return files
          .filter(file -> file.toString().endsWith(".sql"))
          .sorted()
          .map(file -> dynamicTest(file.getFileName().toString(), () -> check(file)))
          .toList();
    }
  }

  private static void check(Path script) throws IOException {
    TestCluster cluster = TestCluster.shared();
    ProcessBuilder psql = cluster.client(cluster.px("examples"), "psql", "-X", "--echo-queries");
    psql.environment()
        .merge(
            "PATH", cluster.programs().folder().toString(), (a, b) -> b + File.pathSeparator + a);
    String output =
        TestCluster.run(psql, Files.readString(script)).output().replaceAll("(?m) +$", "");
    Path expected = EXPECTED.resolve(script.getFileName().toString().replace(".sql", ".out"));
    if (Boolean.getBoolean("px.regenerate")) {
      Files.writeString(expected, output);
    }
    assertThat(output).isEqualTo(Files.readString(expected));
  }
}
