package px.motion;

/**
 * What a stream carries. Only {@link Bytes} can leave the process; within it any parcel passes by
 * reference. The sender gives up a parcel when it sends it.
 */
public interface Parcel {
  /** The bytes that it holds, which count against the stream's window until it is received. */
  int weight();

  /** A parcel that can cross a connection. */
  @SuppressWarnings("ArrayRecordComponent")
  record Bytes(byte[] array) implements Parcel {
    @Override
    public int weight() {
      return array.length;
    }
  }
}
