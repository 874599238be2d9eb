package px.executor.exchange;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import px.executor.vector.Batch;
import px.executor.vector.VectorBuilder;
import px.motion.Endpoint;
import px.motion.Exchange;
import px.motion.Inbox;
import px.motion.Link;
import px.motion.MotionException;
import px.motion.Outbox;
import px.plan.Kind;

class OutflowTest implements Endpoint.Listener {
  private static final List<Kind> KINDS = List.of(Kind.INT8, Kind.BYTEA);

  private final Endpoint endpoint =
      new Endpoint("alone", new Endpoint.Options("unused", false, Duration.ofMinutes(1)), this);
  private final Exchange exchange = endpoint.open(1);
  private final List<Long> numbers = new ArrayList<>();

  @AfterEach
  void close() {
    endpoint.close();
  }

  @Test
  void smallBatchesAreJoinedAndKeepTheirPlaceAmongLargeOnes() {
    List<byte[]> parcels =
        sent(flow -> {
          IntStream.range(0, 2000).forEach(row -> flow.accept(rows(row, 1, 1)));
          flow.accept(rows(2000, 1000, 1));
          flow.accept(rows(3000, 1, 1));
        });
    assertThat(parcels).hasSizeLessThan(25);
    assertThat(numbers).isSorted().doesNotHaveDuplicates().hasSize(3001);
  }

  @Test
  void aBatchOfLargeValuesIsSplit() {
    List<byte[]> parcels = sent(flow -> flow.accept(rows(0, 100, 100_000)));
    assertThat(parcels).allMatch(parcel -> parcel.length < 1_100_000);
    assertThat(numbers).isSorted().doesNotHaveDuplicates().hasSize(100);
  }

  private List<byte[]> sent(Consumer<Outflow> sender) {
    Inbox inbox = exchange.inbox(0, List.of(endpoint.self()));
    Outbox outbox = exchange.outbox(0, endpoint.self());
    Thread.startVirtualThread(() -> {
      var flow = new Outflow(KINDS, List.of(outbox), new BatchEncoder());
      sender.accept(flow);
      flow.flush();
      outbox.end();
    });
    List<byte[]> parcels = new ArrayList<>();
    for (byte[] parcel = inbox.receive(); parcel != null; parcel = inbox.receive()) {
      parcels.add(parcel);
      Batch batch = new BatchDecoder(KINDS).decode(parcel);
      IntStream.range(0, batch.size()).forEach(row -> numbers.add(batch.vector(0).words()[row]));
    }
    return parcels;
  }

  private static Batch rows(int first, int count, int bytes) {
    var numbers = new VectorBuilder(Kind.INT8);
    var values = new VectorBuilder(Kind.BYTEA);
    for (int row = first; row < first + count; row++) {
      numbers.appendWord(row);
      values.appendBytes(new byte[bytes], 0, bytes);
    }
    return Batch.of(List.of(numbers.vector(), values.vector()), count);
  }

  @Override
  public void onMessage(Link link, byte[] message) {}

  @Override
  public CompletableFuture<byte[]> onRequest(Link link, byte[] request) {
    return CompletableFuture.completedFuture(request);
  }

  @Override
  public void onClose(Link link, MotionException reason) {}
}
