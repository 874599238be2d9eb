package px.executor.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static px.executor.rows.BucketedRuns.BUCKETS;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;

class BucketedRunsTest {
  private static final List<Kind> KINDS = List.of(Kind.INT8, Kind.TEXT, Kind.NUMERIC);

  /** Runs reuse one buffer, whose strings are a dictionary in some and whose scale varies. */
  @Test
  void eachBucketHasItsRowsInTheOrderInWhichTheyCame() {
    var random = new SplittableRandom(1);
    var runs = new BucketedRuns(KINDS);
    List<List<String>> expected =
        Stream.<List<String>>generate(ArrayList::new).limit(BUCKETS).toList();
    byte[] buckets = new byte[Batch.CAPACITY];
    for (int round = 0; round < 300; round++) {
      Batch batch = batch(random, round);
      for (int row = 0; row < batch.size(); row++) {
        buckets[row] = (byte) random.nextInt(BUCKETS);
        expected.get(buckets[row]).add(describe(batch, row));
      }
      runs.add(batch, buckets);
    }
    runs.endRun();

    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      List<String> sent = new ArrayList<>();
      List<String> shared = new ArrayList<>();
      runs.sendTo(bucket, bucket + 1, describingTo(sent));
      runs.pieces(bucket, bucket + 1).forEach(piece -> piece.test(describingTo(shared)));

      assertThat(sent).isEqualTo(expected.get(bucket)).isEqualTo(shared);
      assertThat(runs.rowsIn(bucket, bucket + 1)).isEqualTo(sent.size());
    }
  }

  @Test
  void aLongStringThatRowsShareIsKeptOnce() {
    var runs = new BucketedRuns(List.of(Kind.TEXT));
    var shared = new VectorBuilder(Kind.TEXT);
    shared.appendBytes(new byte[100_000], 0, 100_000);
    Vector repeated = Rows.pick(shared.build(), new int[Batch.CAPACITY], Batch.CAPACITY);
    var distinct = new VectorBuilder(Kind.TEXT);
    for (int row = 0; row < Batch.CAPACITY; row++) {
      distinct.appendBytes(new byte[] {(byte) row, (byte) (row >> 8)}, 0, 2);
    }

    for (Vector column : List.of(repeated, distinct.build())) {
      runs.add(Batch.of(List.of(column), Batch.CAPACITY), new byte[Batch.CAPACITY]);
    }
    runs.endRun();

    assertThat(runs.retainedBytes()).isLessThan(500_000);
  }

  private static Batch batch(SplittableRandom random, int round) {
    List<VectorBuilder> columns = KINDS.stream().map(VectorBuilder::new).toList();
    int size = Batch.CAPACITY - random.nextInt(100);
    int scale = round < 60 ? 2 : round / 100;
    byte[] text = ("t" + round).getBytes(UTF_8);
    for (int row = 0; row < size; row++) {
      if (round < 100 && row % 7 == 0) {
        columns.get(0).appendNull();
      } else {
        columns.get(0).appendWord(random.nextLong());
      }
      columns.get(1).appendBytes(text, 0, 1 + row % text.length);
      columns.get(2).appendDecimal(random.nextInt(10_000), scale, scale);
    }
    List<Vector> vectors = columns.stream().map(VectorBuilder::build).toList();
    if (round < 130) {
      vectors.get(1).heap().asDictionary();
      for (int row = 0; row < size; row++) {
        vectors.get(1).words()[row] = row % text.length;
      }
    }
    return Batch.of(vectors, size);
  }

  private static Sink describingTo(List<String> rows) {
    return batch -> {
      for (int row = 0; row < batch.size(); row++) {
        rows.add(describe(batch, row));
      }
      return true;
    };
  }

  private static String describe(Batch batch, int row) {
    Vector text = batch.vector(1);
    return (batch.vector(0).isNull(row) ? "null" : batch.vector(0).words()[row])
        + text.heap().text(text.code(row))
        + batch.vector(2).numeric(row).value();
  }
}
