package px.catalog.snapshot;

/** The coordinator's change map, as a worker reaches it. */
public interface ChangeSource {
  /** May block for a few round trips to the primary. */
  ChangeReply changes(ChangeRequest request);
}
