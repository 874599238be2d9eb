package px.server.control;

import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import px.parser.command.ControlStatement;
import px.parser.command.ControlStatement.Assign;
import px.parser.command.ControlStatement.CreateExtension;
import px.parser.command.ControlStatement.DropExtension;
import px.parser.command.ControlStatement.KeepCurrent;
import px.parser.command.ControlStatement.Load;
import px.parser.command.ControlStatement.Query;
import px.parser.command.ControlStatement.Reset;
import px.parser.command.ControlStatement.Show;
import px.parser.command.ControlStatement.TableWorkers;
import px.parser.command.Edit;
import px.server.node.NodeRegistry;
import px.server.session.ClientSession;
import px.server.session.Command;
import px.server.session.Control;
import px.server.settings.Setting;

/** Gives each statement about px's settings, table option or views to the class that handles it. */
public final class PxControl implements Control {
  private final SettingValues values;
  private final SettingCommands settings;
  private final Monitor monitor;

  public PxControl(ServerSettings server, NodeRegistry nodes, List<MonitorView> views) {
    values = new SettingValues(server, nodes);
    settings = new SettingCommands(values);
    monitor = new Monitor(views);
  }

  @Override
  public Optional<Command> recognize(String statement) {
    return ControlStatement.parse(statement).flatMap(parsed -> command(statement, parsed));
  }

  private Optional<Command> command(String statement, ControlStatement parsed) {
    return switch (parsed) {
      case Assign assign ->
          Setting.ofSqlName(assign.name()).map(s -> settings.assign(statement, assign, s));
      case Reset reset ->
          Setting.ofSqlName(reset.name()).map(s -> settings.reset(statement, reset, s));
      case KeepCurrent keep ->
          Setting.ofSqlName(keep.name()).map(s -> settings.keepCurrent(statement, keep, s));
      case Show(String name) when name.equals("all") -> Optional.of(settings.showAll());
      case Show(String name) -> Setting.ofSqlName(name).map(settings::show);
      case CreateExtension create -> ExtensionCommands.create(statement, create);
      case DropExtension drop -> ExtensionCommands.drop(statement, drop);
      case Load load -> ExtensionCommands.load(statement, load);
      case TableWorkers change -> Optional.of(new TableWorkersCommand(statement, change));
      case Query query -> query(statement, query);
    };
  }

  private Optional<Command> query(String statement, Query query) {
    boolean listsPxSettings =
        query.runsNow() && !query.settingsViews().isEmpty() && asksForPxSettings(statement);
    var calls = new SettingCalls(values, statement);
    query.calls().forEach(call -> calls.add(call, query.runsNow(), listsPxSettings));
    List<Edit> edits = new ArrayList<>(calls.edits());
    List<Consumer<ClientSession>> preparations = new ArrayList<>(calls.preparations());
    if (query.runsNow()) {
      for (MonitorView view : monitor.namedIn(statement)) {
        preparations.add(session -> Monitor.publish(session, view));
      }
      if (listsPxSettings) {
        query.settingsViews().forEach(name -> edits.add(SettingsView.edit(name)));
        preparations.add(new SettingsView(values)::publish);
      }
    }
    if (edits.isEmpty() && preparations.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        Rewritten.after(
                session -> preparations.forEach(step -> step.accept(session)),
                Edit.apply(statement, edits))
            .then(calls::checkComputedValues));
  }

  /** Tools that merely list pg_settings see exactly what the primary has. */
  private static boolean asksForPxSettings(String statement) {
    String lower = Ascii.toLowerCase(statement);
    return lower.contains("polar") || lower.contains("px");
  }

  @Override
  public Map<String, String> startupParameters(Map<String, String> fromClient) {
    return StartupOptions.rewrite(fromClient);
  }
}
