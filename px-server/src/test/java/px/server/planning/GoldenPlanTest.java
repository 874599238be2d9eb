package px.server.planning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import px.catalog.Unsupported;
import px.optimizer.CacheContents;
import px.optimizer.Environment.PrimaryPlan;
import px.optimizer.explain.Explain;
import px.optimizer.explain.ExplainOptions;
import px.server.testing.TestCluster;

/**
 * Compares plans with those in src/test/resources/plans; {@code -Dpx.regenerate=true} rewrites the
 * files. A case is comment lines, a query, a line of dashes and its plan. A comment line may also
 * give the circumstances: {@code -- given nodes=1 cores=1 scale=100 cache=cold|off|small cost=8
 * divided=table verbose=on}.
 */
class GoldenPlanTest {
  private static final Path FOLDER = TestCluster.ROOT.resolve("px-server/src/test/resources/plans");
  private static final String DIVIDER = "\n----\n";

  @TestFactory
  List<DynamicTest> plansAreAsRecorded() throws IOException {
    try (Stream<Path> files = Files.list(FOLDER)) {
      return files
          .filter(file -> file.toString().endsWith(".plans"))
          .sorted()
          .map(file -> dynamicTest(file.getFileName().toString(), () -> check(file)))
          .toList();
    }
  }

  private static void check(Path file) throws IOException, SQLException {
    TestCluster cluster = TestCluster.servers();
    String database = cluster.database("plans", Files.readString(FOLDER.resolve("schema.sql")));
    String recorded = Files.readString(file);
    List<String> cases = new ArrayList<>();
    try (var planner = new Planner(cluster.primary(database), database)) {
      for (String text : Splitter.on("\n\n").trimResults().split(recorded)) {
        String question = Splitter.on(DIVIDER).split(text).iterator().next();
        try {
          cases.add(question + DIVIDER + plan(planner, question));
        } catch (Unsupported e) {
          cases.add(question + DIVIDER + "On the primary: " + e.getMessage());
        }
      }
    }
    String actual = String.join("\n\n", cases) + "\n";
    if (Boolean.getBoolean("px.regenerate")) {
      Files.writeString(file, actual);
    } else {
      assertThat(actual).isEqualTo(recorded);
    }
  }

  private static String plan(Planner planner, String question) {
    CacheContents cache =
        switch (given(question, "cache", "warm")) {
          case "off" -> CacheContents.OFF;
          case "cold" -> new CacheContents.Uniform(0, 1L << 32);
          case "small" -> new CacheContents.Uniform(0, 1L << 20);
          default -> CacheContents.WARM;
        };
    var setting =
        new Planner.Setting(
            Integer.parseInt(given(question, "nodes", "2")),
            Integer.parseInt(given(question, "cores", "2")),
            Integer.parseInt(given(question, "scale", "1")),
            cache,
            new PrimaryPlan(
                Double.parseDouble(given(question, "cost", "Infinity")),
                Optional.of(given(question, "divided", "")).filter(name -> !name.isEmpty())));
    boolean verbose = given(question, "verbose", "off").equals("on");
    List<String> lines =
        Explain.rows(
            planner.plan(question.replaceAll("(?m)^--.*\n", ""), setting),
            new ExplainOptions(verbose, false, false, false, false),
            0,
            null);
    return String.join("\n", lines.subList(0, lines.size() - 1));
  }

  private static String given(String question, String name, String otherwise) {
    Matcher value = Pattern.compile("(?m)^-- given.* " + name + "=(\\S+)").matcher(question);
    return value.find() ? value.group(1) : otherwise;
  }
}
