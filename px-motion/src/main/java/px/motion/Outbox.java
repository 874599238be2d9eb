package px.motion;

/** The sending end of one stream. Any number of threads may send; one ends it after them. */
public final class Outbox {
  private final Exchange exchange;
  private final int channel;
  private final Link to;
  private long credit = Exchange.WINDOW_BYTES;
  private volatile boolean wanted = true;

  Outbox(Exchange exchange, int channel, Link to) {
    this.exchange = exchange;
    this.channel = channel;
    this.to = to;
  }

  /** False once the receiver has said that it has enough. */
  public boolean isWanted() {
    return wanted;
  }

  /**
   * Sends parcels in one write, first waiting until the window has room. One call may overdraw the
   * window. The arrays must not change afterwards.
   *
   * @return false if the receiver wants no more, in which case the parcels are dropped
   */
  public boolean send(byte[]... parcels) {
    synchronized (this) {
      while (checkWanted() && credit <= 0) {
        Exchange.await(this);
      }
      for (byte[] parcel : parcels) {
        credit -= Exchange.cost(parcel);
      }
    }
    if (!wanted) {
      return false;
    }
    for (int i = 0; i < parcels.length; i++) {
      to.write(
          new Frame(Frame.Kind.DATA, exchange.id(), channel, parcels[i]), i == parcels.length - 1);
    }
    return true;
  }

  /** Tells the receiver that it has everything. Never call it after a failure. */
  public void end() {
    if (checkWanted()) {
      to.write(Frame.signal(Frame.Kind.END, exchange.id(), channel));
    }
  }

  private boolean checkWanted() {
    exchange.throwIfFailed();
    MotionException loss = to.loss();
    if (wanted && loss != null) {
      throw loss;
    }
    return wanted;
  }

  synchronized void credited() {
    credit += Exchange.CREDIT_BYTES;
    notifyAll();
  }

  synchronized void refused() {
    wanted = false;
    notifyAll();
  }

  synchronized void wake() {
    notifyAll();
  }
}
