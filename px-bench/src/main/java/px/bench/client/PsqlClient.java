package px.bench.client;

import com.google.common.base.Splitter;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One psql process, timed by its own {@code \timing}. Values must hold no line break. */
public final class PsqlClient implements Client {
  private static final Pattern TIME = Pattern.compile("Time: ([\\d.]+) ms.*");
  private static final Pattern MESSAGE =
      Pattern.compile("(?:psql:[^ ]* )?(ERROR|INFO|DETAIL|HINT):.*");

  private final Process process;
  private final Writer input;
  private final BufferedReader output;

  PsqlClient(ProcessBuilder psql) {
    psql.command().addAll(List.of("-At", "-F", "\t"));
    try {
      process = psql.redirectErrorStream(true).start();
      input = process.outputWriter(StandardCharsets.UTF_8);
      output = process.inputReader(StandardCharsets.UTF_8);
      input.write("\\timing on\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Answer run(String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    List<String> notices = new ArrayList<>();
    try {
      input.write(sql + "\n;\n");
      input.flush();
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        Matcher time = TIME.matcher(line);
        Matcher message = MESSAGE.matcher(line);
        if (time.matches()) {
          return new Answer(rows, Set.of(), Double.parseDouble(time.group(1)), notices);
        } else if (!message.matches()) {
          rows.add(Splitter.on('\t').splitToList(line));
        } else if (message.group(1).equals("ERROR")) {
          throw new SQLException(line);
        } else {
          notices.add(line);
        }
      }
      throw new SQLException("psql ended: " + rows);
    } catch (IOException e) {
      throw new SQLException("psql ended", e);
    }
  }

  @Override
  public void close() {
    process.destroy();
  }
}
