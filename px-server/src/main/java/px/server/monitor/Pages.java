package px.server.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import px.catalog.Unsupported;
import px.catalog.snapshot.Snapshots;
import px.server.config.Bundled;
import px.server.control.JsonRows;
import px.server.control.MonitorView.Viewer;
import px.server.monitor.WebServer.Request;
import px.server.monitor.WebServer.Response;
import px.server.schedule.QueryStatus;

/**
 * What each path answers. Health and metrics hold nobody's text and are open. The page's data needs
 * the token, and a peer on loopback.
 */
record Pages(
    Nodes nodes, Queries queries, Snapshots snapshots, Supplier<String> metrics, String token) {
  private static final String QUERY = "/api/queries/";
  private static final Viewer OPERATOR = _ -> true;
  private static final Response NOT_FOUND = Response.text(404, "There is no such page.");
  private static final Map<String, String> FILES =
      Map.of(
          "/index.html", "text/html",
          "/page.css", "text/css",
          "/page.js", "text/javascript",
          "/charts.js", "text/javascript",
          "/dom.js", "text/javascript");

  Response answer(Request request) {
    String path = request.path().equals("/") ? "/index.html" : request.path();
    if (path.equals("/health")) {
      return health();
    }
    if (path.equals("/metrics")) {
      return new Response(200, "text/plain; version=0.0.4", metrics.get());
    }
    if (!request.fromLoopback()) {
      return Response.text(403, "The page is served only on loopback; use an SSH tunnel.");
    }
    String type = FILES.get(path);
    if (type != null) {
      return new Response(200, type, Bundled.text("web" + path));
    }
    if (!path.startsWith("/api/")) {
      return NOT_FOUND;
    }
    byte[] expected = ("Bearer " + token).getBytes(UTF_8);
    return MessageDigest.isEqual(expected, request.authorization().getBytes(UTF_8))
        ? data(path).orElse(NOT_FOUND)
        : Response.text(401, "The token is missing or wrong. px page prints the address to open.");
  }

  /** 200 whenever px relays, so that a load balancer keeps it; the text says whether PX runs. */
  private Response health() {
    long ready = nodes.rows().stream().filter(node -> node.state().equals("Ready")).count();
    String state = ready == 0 ? "degraded: no node is ready" : "ok";
    try {
      var _ = snapshots.status();
    } catch (Unsupported e) {
      state = "degraded: " + e.reason();
    }
    return Response.text(200, state + "\nnodes_ready " + ready + "\n");
  }

  private Optional<Response> data(String path) {
    if (path.equals("/api/cluster")) {
      return Optional.of(json(Map.of("nodes", nodes.rows(), "queries", queries.rows(OPERATOR))));
    }
    return queries.log().all().stream()
        .filter(status -> path.equals(QUERY + status.id()))
        .findAny()
        .map(Pages::detail);
  }

  private static Response detail(QueryStatus status) {
    Optional<QueryDetail> detail = QueryDetail.of(status);
    return json(
        Map.of(
            "query", Queries.row(status, OPERATOR),
            "stages", detail.map(QueryDetail::stages).orElse(List.of()),
            "tasks", detail.map(QueryDetail::tasks).orElse(List.of()),
            "operators", detail.map(QueryDetail::operators).orElse(List.of())));
  }

  private static Response json(Map<String, Object> document) {
    return new Response(200, "application/json", JsonRows.text(document));
  }
}
