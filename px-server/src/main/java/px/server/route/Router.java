package px.server.route;

import com.google.common.collect.MapMaker;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import px.server.session.Control;
import px.server.session.Interceptor;
import px.server.session.SessionHandle;

/** Gives each session the interceptor that sends its analytic queries to PX. */
public final class Router implements Interceptor.Factory {
  private final Machinery machinery;
  private final Control control;
  private final Verdicts verdicts = new Verdicts();
  private final Map<Integer, KnownSettings> settingsByPid = new MapMaker().weakValues().makeMap();

  public Router(Machinery machinery, Control control) {
    this.machinery = machinery;
    this.control = control;
  }

  /** The polar_px_wait_lock_timeout of the session with this backend, if it came through px. */
  public Optional<Duration> lockTimeoutOf(int pid) {
    return Optional.ofNullable(settingsByPid.get(pid)).map(KnownSettings::lockTimeout);
  }

  @Override
  public Map<String, String> startupParameters(Map<String, String> fromClient) {
    return control.startupParameters(fromClient);
  }

  @Override
  public Interceptor open(SessionHandle session) {
    var settings = new KnownSettings(machinery.settings());
    settingsByPid.put(session.state().pid(), settings);
    return new SessionRouter(new Client(session, machinery, settings), control, verdicts);
  }
}
