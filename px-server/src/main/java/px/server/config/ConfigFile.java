package px.server.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import px.catalog.SqlError;
import px.server.config.ConfigSyntax.Entry;
import px.server.settings.Units;
import px.server.settings.ValueType;

/**
 * The typed values of one configuration file. Of two assignments to a name the last wins, and an
 * empty value is the same as none. Every mistake names its file and line.
 */
public final class ConfigFile {
  private final Path path;
  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private final Set<String> known = new HashSet<>();

  private ConfigFile(Path path) {
    this.path = path;
    ConfigSyntax.read(path).forEach(entry -> entries.put(entry.name(), entry));
  }

  public static ConfigFile read(Path path) {
    return new ConfigFile(path);
  }

  /** The value as {@code parser} reads it; what the parser throws gets the file and the line. */
  public <T> Optional<T> value(String name, Function<String, T> parser) {
    return entry(name)
        .map(entry -> {
          try {
            return parser.apply(entry.value());
          } catch (SqlError e) {
            throw entry.mistake(
                Stream.of(e.getMessage(), e.detail(), e.hint())
                    .filter(part -> part != null)
                    .collect(Collectors.joining(". ")));
          } catch (ConfigException e) {
            throw entry.mistake(name + ": " + e.getMessage());
          }
        });
  }

  public Optional<String> text(String name) {
    return entry(name).map(Entry::value);
  }

  public int integer(String name, int min, int max, int otherwise) {
    return quantity(name, new ValueType.Quantity(min, max, Units.NONE), otherwise);
  }

  public int port(String name, int otherwise) {
    return integer(name, 0, 65535, otherwise);
  }

  /** An amount in the type's base unit. */
  public int quantity(String name, ValueType.Quantity type, int otherwise) {
    return value(name, text -> type.amount(name, type.units().correctCase(text))).orElse(otherwise);
  }

  /** A path; a relative one starts from the configuration file's folder. */
  public Optional<Path> path(String name) {
    return entry(name).map(Entry::path);
  }

  /** As {@link #path}, for a file that must be readable now. */
  public Optional<Path> readableFile(String name) {
    Optional<Entry> entry = entry(name);
    if (entry.isPresent()) {
      Path file = entry.get().path();
      try (var in = Files.newInputStream(file)) {
        var _ = in.read();
      } catch (IOException e) {
        throw entry.get().mistake(name + ": " + ConfigSyntax.cannotRead(file, e));
      }
    }
    return entry.map(Entry::path);
  }

  /** The error for a name that the file must set and does not. */
  public ConfigException missing(String name) {
    return mistake("parameter \"%s\" is required".formatted(name));
  }

  /** The error for a mistake that lies on no single line. */
  public ConfigException mistake(String cause) {
    return new ConfigException(path + ": " + cause);
  }

  /** Makes names known that are read only under some conditions. */
  public void allow(String... names) {
    known.addAll(Set.of(names));
  }

  /** Throws for a name that nothing has asked for. Call it before reporting what is missing. */
  public void rejectUnknown() {
    for (Entry entry : entries.values()) {
      if (!known.contains(entry.name())) {
        throw entry.mistake("unrecognized configuration parameter \"%s\"".formatted(entry.name()));
      }
    }
  }

  private Optional<Entry> entry(String name) {
    known.add(name);
    return Optional.ofNullable(entries.get(name)).filter(entry -> !entry.value().isEmpty());
  }
}
