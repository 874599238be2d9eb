package px.server.differential;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import px.server.testing.TestCluster;

/**
 * Runs each {@link SqlFile} under src/test/resources/differential in an empty public schema. {@code
 * -Dpx.file=text} chooses the files whose path contains the text.
 */
class DifferentialTest {
  static final Path FOLDER = TestCluster.ROOT.resolve("px-server/src/test/resources/differential");
  static final String EMPTY_THE_DATABASE =
      """
      DO $$
      DECLARE name text;
      BEGIN
        FOR name IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema)'
        LOOP
          EXECUTE format('DROP SCHEMA %I CASCADE', name);
        END LOOP;
        CREATE SCHEMA public;
        GRANT USAGE ON SCHEMA public TO PUBLIC;
      END $$
      """;

  @TestFactory
  List<DynamicTest> pxAnswersAsThePrimaryDoes() throws IOException {
    try (Stream<Path> files = Files.walk(FOLDER)) {
      return files
          .map(file -> FOLDER.relativize(file).toString())
          .filter(name -> name.endsWith(".sql") && name.contains(System.getProperty("px.file", "")))
          .sorted()
          .map(name -> dynamicTest(name, () -> check(name)))
          .toList();
    }
  }

  private static void check(String name) throws IOException, SQLException {
    try (var differential = Differential.on(TestCluster.shared().database("differential", ""))) {
      differential.change(EMPTY_THE_DATABASE);
      SqlFile.check(differential, name, Files.readString(FOLDER.resolve(name)));
      differential.assertNoDifferences();
    }
  }
}
