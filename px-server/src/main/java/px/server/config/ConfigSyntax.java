package px.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads and writes the syntax of postgresql.conf: names, values, comments and includes. */
public final class ConfigSyntax {
  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_FILES = 100;
  private static final CharMatcher SPACE = CharMatcher.whitespace().or(CharMatcher.is('\uFEFF'));
  private static final Pattern NAME = Pattern.compile("([A-Za-z_][\\w.]*+)(?:\\h*+=\\h*+|\\h++|$)");
  private static final Pattern VALUE =
      Pattern.compile(
          "(?:'(?<single>(?:[^'\\\\]++|''|\\\\.)*+)'|\"(?<double>[^\"]*+)\""
              + "|(?<bare>[0-9.]++\\h++[A-Za-z]{1,3}+|[^\\h#'\"\u2018\u201c]++))\\h*+(?:#.*+)?",
          Pattern.DOTALL);
  private static final Pattern ESCAPE = Pattern.compile("''|\\\\([0-7]{1,3}|.)", Pattern.DOTALL);

  private final List<Entry> entries = new ArrayList<>();
  private int files;

  /** One assignment, and where it stands. The name is in lower case. */
  record Entry(String name, String value, Path file, int line) {
    ConfigException mistake(String cause) {
      return new ConfigException(file + ":" + line + ": " + cause);
    }

    /** The value as a path, which starts from the folder of the file that holds it. */
    Path path() {
      return file.toAbsolutePath().resolveSibling(value).normalize();
    }
  }

  private ConfigSyntax() {}

  /** The text of a file that holds these assignments. */
  public static String format(Map<String, String> values) {
    return values.entrySet().stream()
        .map(entry -> entry.getKey() + " = " + quote(entry.getValue()) + "\n")
        .collect(Collectors.joining());
  }

  /** The assignments of a file, by name. */
  public static Map<String, String> parse(Path file) {
    var values = new LinkedHashMap<String, String>();
    read(file).forEach(entry -> values.put(entry.name(), entry.value()));
    return values;
  }

  private static String quote(String value) {
    String escaped = value.replace("\\", "\\\\").replace("'", "''");
    return "'" + escaped.replace("\n", "\\n").replace("\r", "\\r") + "'";
  }

  static List<Entry> read(Path file) {
    var syntax = new ConfigSyntax();
    try {
      syntax.readFile(file);
    } catch (IOException e) {
      throw new ConfigException(cannotRead(file, e), e);
    }
    return syntax.entries;
  }

  /** Says why a file could not be read. */
  public static String cannotRead(Path file, IOException e) {
    String cause =
        switch (e) {
          case NoSuchFileException _ -> "No such file or directory";
          case AccessDeniedException _ -> "Permission denied";
          default -> String.valueOf(e.getMessage());
        };
    return "could not read \"%s\": %s".formatted(file, cause);
  }

  private void readFile(Path file) throws IOException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    }
    if (bytes.length > MAX_BYTES) {
      throw new ConfigException(file + ": a configuration file may have at most 1 MB");
    }
    int number = 0;
    for (String line : new String(bytes, UTF_8).lines().toList()) {
      readLine(SPACE.trimFrom(line), new Entry("", "", file, ++number));
    }
  }

  private void readLine(String line, Entry place) {
    if (line.indexOf('\0') >= 0) {
      throw place.mistake("the file is not UTF-8 text; save it as UTF-8");
    }
    if (line.isEmpty() || line.startsWith("#")) {
      return;
    }
    Matcher name = NAME.matcher(line);
    if (!name.lookingAt()) {
      throw place.mistake("syntax error: expected name = value");
    }
    Matcher value = VALUE.matcher(line).region(name.end(), line.length());
    if (!value.matches()) {
      // The line is not quoted in the message: it may hold a password.
      throw place.mistake(
          "syntax error in the value of \"%s\": expected one word, or text in single quotes"
              .formatted(name.group(1)));
    }
    var entry =
        new Entry(Ascii.toLowerCase(name.group(1)), text(value), place.file(), place.line());
    if (entry.value().indexOf('\uFFFD') >= 0 || entry.value().indexOf('\0') >= 0) {
      throw entry.mistake("the value is not UTF-8 text; save the file as UTF-8");
    }
    try {
      take(entry);
    } catch (IOException e) {
      throw entry.mistake(cannotRead(entry.path(), e));
    }
  }

  private void take(Entry entry) throws IOException {
    switch (entry.name()) {
      case "include" -> include(entry, entry.path());
      case "include_if_exists" -> {
        if (Files.exists(entry.path())) {
          include(entry, entry.path());
        }
      }
      case "include_dir" -> {
        try (Stream<Path> folder = Files.list(entry.path())) {
          for (Path file : folder.sorted().toList()) {
            if (file.getFileName().toString().matches("[^.].*\\.conf")) {
              include(entry, file);
            }
          }
        }
      }
      default -> entries.add(entry);
    }
  }

  private void include(Entry entry, Path file) throws IOException {
    if (++files > MAX_FILES) {
      throw entry.mistake("more than " + MAX_FILES + " included files; does one include itself?");
    }
    readFile(file);
  }

  private static String text(Matcher value) {
    String single = value.group("single");
    if (single != null) {
      return ESCAPE.matcher(single).replaceAll(m -> Matcher.quoteReplacement(unescape(m.group())));
    }
    return value.group(value.group("bare") != null ? "bare" : "double");
  }

  private static String unescape(String escape) {
    String rest = escape.substring(1);
    int control = "bfnrt".indexOf(rest);
    if (control >= 0) {
      return "\b\f\n\r\t".substring(control, control + 1);
    }
    boolean octal = rest.charAt(0) >= '0' && rest.charAt(0) <= '7';
    return octal ? Character.toString(Integer.parseInt(rest, 8)) : rest;
  }
}
