package px.server.monitor;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;
import px.catalog.snapshot.Snapshots;
import px.server.config.ConfigException;
import px.server.config.CoordinatorConfig;
import px.server.control.MonitorView;
import px.server.schedule.Scheduler;

/** The views' sources, and the HTTP port with health, metrics and the web page. */
public final class Monitoring implements AutoCloseable {
  private final Nodes nodes;
  private final Queries queries;
  private final @Nullable WebServer web;

  public Monitoring(CoordinatorConfig config, Scheduler scheduler, Snapshots snapshots) {
    nodes = new Nodes(scheduler);
    queries = new Queries(scheduler.log());
    if (config.http().port() == 0) {
      web = null;
      return;
    }
    var metrics = new Metrics(scheduler, snapshots);
    scheduler.log().observe(metrics::record);
    var pages =
        new Pages(nodes, queries, snapshots, metrics::scrape, config.secretFile().pageToken());
    try {
      web =
          new WebServer(
              new InetSocketAddress(config.http().host(), config.http().port()), pages::answer);
    } catch (IOException e) {
      throw new ConfigException(e.getMessage() + "; choose another http_port", e);
    }
  }

  public List<MonitorView> views() {
    return List.of(
        new MonitorView("polar_cluster_info", _ -> nodes.rows()),
        new MonitorView("polar_px_cache", _ -> nodes.cache()),
        new MonitorView("polar_px_queries", queries::rows),
        new MonitorView("polar_px_stages", viewer -> queries.details(viewer, QueryDetail::stages)),
        new MonitorView("polar_px_tasks", viewer -> queries.details(viewer, QueryDetail::tasks)),
        new MonitorView(
            "polar_px_operators", viewer -> queries.details(viewer, QueryDetail::operators)));
  }

  @Override
  public void close() {
    if (web != null) {
      web.close();
    }
  }
}
