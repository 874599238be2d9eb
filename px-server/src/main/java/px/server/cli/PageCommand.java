package px.server.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import px.server.cluster.LocalCluster;
import px.server.config.CoordinatorConfig;

/** {@code px page}. */
@Command(name = "page", description = "Print the address of the web page, with its token.")
final class PageCommand implements Callable<Integer> {
  @ArgGroup(multiplicity = "1")
  Source source = new Source();

  static final class Source {
    @Option(names = "--config", paramLabel = "F", description = "A coordinator's configuration.")
    Optional<Path> config = Optional.empty();

    @Option(names = "--dir", paramLabel = "D", description = "A local cluster's folder.")
    Optional<Path> folder = Optional.empty();
  }

  @Override
  public Integer call() throws IOException {
    System.out.println(
        source.config.isPresent()
            ? CoordinatorConfig.read(source.config.get()).pageUrl()
            : LocalCluster.open(source.folder.orElseThrow()).processes().pageUrl());
    return 0;
  }
}
