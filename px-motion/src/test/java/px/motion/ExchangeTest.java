package px.motion;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ExchangeTest {
  private static final byte[] CHUNK = new byte[64 << 10];

  private Peer a;
  private Peer b;
  private Link toB;
  private Link fromA;

  @BeforeEach
  void connect() throws Exception {
    a = new Peer("a", Peer.PLAIN);
    b = new Peer("b", Peer.PLAIN);
    toB = a.link(b).get();
    fromA = b.link(a).get();
  }

  @AfterEach
  void close() {
    a.close();
    b.close();
  }

  @Test
  void parcelsOfAnySizeArriveWholeAndInOrder() throws Exception {
    Outbox outbox = a.endpoint.open(1).outbox(0, toB);
    Thread.startVirtualThread(() -> {
      var random = new Random(1);
      for (int i = 0; i < 100; i++) {
        outbox.send(randomBytes(random));
      }
      outbox.end();
    });
    Inbox inbox = b.endpoint.open(1).inbox(0, List.of(fromA));
    var random = new Random(1);
    for (int i = 0; i < 100; i++) {
      assertThat(inbox.receive()).isEqualTo(randomBytes(random));
    }
    assertThat(inbox.receive()).isNull();
  }

  @Test
  void dataWaitsForAReceiverThatStartsLate() throws Exception {
    try (Exchange sending = a.endpoint.open(1)) {
      sending.outbox(7, toB).send(CHUNK);
      sending.outbox(7, toB).end();
    }
    toB.request(new byte[0]).get();
    try (Exchange receiving = b.endpoint.open(1)) {
      Inbox inbox = receiving.inbox(7, List.of(fromA));
      assertThat(inbox.receive().length).isEqualTo(CHUNK.length);
      assertThat(inbox.receive()).isNull();
    }
    assertThat(b.endpoint.openExchanges()).isZero();
  }

  @Test
  void aStalledStreamStopsAtItsWindowAndHoldsUpNoOther() throws Exception {
    var sent = new AtomicInteger();
    FutureTask<Void> sender = sendUntilBlocked(a.endpoint.open(1).outbox(0, toB), sent);
    assertThat(sent.get()).isEqualTo(Exchange.WINDOW_BYTES / CHUNK.length);
    assertThat(toB.request(new byte[0]).get()).isEmpty();

    Inbox inbox = b.endpoint.open(1).inbox(0, List.of(fromA));
    for (int i = 0; i < 100; i++) {
      assertThat(inbox.receive()).isNotNull();
    }
    inbox.close();
    sender.get();
    assertThat(inbox.receive()).isNull();
  }

  @Test
  void aSenderToAClosedExchangeIsToldToStop() {
    b.endpoint.open(1).close();
    Outbox outbox = a.endpoint.open(1).outbox(0, toB);
    while (outbox.send(CHUNK)) {
      Thread.yield();
    }
    assertThat(outbox.isWanted()).isFalse();
    assertThat(b.endpoint.openExchanges()).isZero();
  }

  @Test
  void aLostPeerIsAnErrorAtBothEndsAndNeverAShortStream() throws Exception {
    Inbox inbox = b.endpoint.open(1).inbox(0, List.of(fromA));
    FutureTask<Void> sender =
        sendUntilBlocked(a.endpoint.open(1).outbox(0, toB), new AtomicInteger());
    toB.close("the test says so");
    assertThatThrownBy(sender::get).hasCauseInstanceOf(MotionException.class);
    assertThatThrownBy(
            () -> {
              while (inbox.receive() != null) {
                Thread.yield();
              }
            })
        .isInstanceOf(MotionException.class);
    assertThatThrownBy(() -> b.endpoint.open(2).inbox(0, List.of(fromA)).receive())
        .isInstanceOf(MotionException.class);
  }

  @Test
  void failingTheExchangeWakesItsSenders() throws Exception {
    Exchange exchange = a.endpoint.open(1);
    FutureTask<Void> sender = sendUntilBlocked(exchange.outbox(0, toB), new AtomicInteger());
    exchange.fail(new IllegalStateException("canceled"));
    assertThatThrownBy(sender::get).hasRootCauseMessage("canceled");
  }

  @Test
  void localParcelsPassByReferenceAndSendersCanBeToldApart() {
    Exchange exchange = b.endpoint.open(1);
    Inbox inbox = exchange.inbox(0, List.of(fromA, b.endpoint.self()));
    byte[] local = new byte[10];
    exchange.outbox(0, b.endpoint.self()).send(local);
    exchange.outbox(0, b.endpoint.self()).end();
    a.endpoint.open(1).outbox(0, toB).end();
    assertThat(inbox.receiveFrom(0)).isNull();
    assertThat(inbox.receiveFrom(1)).isSameAs(local);
    assertThat(inbox.receive()).isNull();
  }

  private static FutureTask<Void> sendUntilBlocked(Outbox outbox, AtomicInteger sent)
      throws InterruptedException {
    var task =
        new FutureTask<Void>(() -> {
          while (outbox.send(CHUNK)) {
            sent.incrementAndGet();
          }
          return null;
        });
    Thread thread = Thread.ofPlatform().daemon().start(task);
    while (thread.getState() != Thread.State.WAITING
        || sent.get() < Exchange.WINDOW_BYTES / CHUNK.length) {
      Thread.sleep(5);
    }
    return task;
  }

  private static byte[] randomBytes(Random random) {
    byte[] bytes = new byte[random.nextInt(1 << random.nextInt(23))];
    random.nextBytes(bytes);
    return bytes;
  }
}
