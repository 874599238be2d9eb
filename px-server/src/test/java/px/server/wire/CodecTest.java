package px.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import px.catalog.SqlError;

class CodecTest {
  private enum Fate {
    PASS,
    DROP,
    TAKE
  }

  @Test
  void framesMeetTheirFatesHoweverTheBytesAreCut() {
    var random = new Random(1);
    for (int round = 0; round < 300; round++) {
      checkFates(random);
    }
  }

  private static void checkFates(Random random) {
    var sent = new Messages();
    var toPass = new Messages();
    var toTake = new Messages();
    var fates = new ArrayList<Fate>();
    for (int i = random.nextInt(40); i > 0; i--) {
      byte[] body = new byte[random.nextInt(random.nextInt(8) == 0 ? 5000 : 12)];
      random.nextBytes(body);
      var frame = new Frame((byte) random.nextInt(256), body);
      Fate fate = Fate.values()[random.nextInt(3)];
      fates.add(fate);
      sent.add(frame);
      (fate == Fate.PASS ? toPass : fate == Fate.TAKE ? toTake : new Messages()).add(frame);
    }

    var allocator = new UnpooledByteBufAllocator(false);
    var inbound = new Inbound();
    var emitted = new ArrayList<ByteBuf>();
    var taken = new Messages();
    inbound.passTo(emitted::add);
    for (ByteBuf rest = sent.bytes(); rest.isReadable(); ) {
      int count =
          Math.min(rest.readableBytes(), 1 + random.nextInt(random.nextBoolean() ? 7 : 3000));
      inbound.add(allocator, allocator.heapBuffer(count).writeBytes(rest, count));
      while (inbound.hasHeader() && (fates.getFirst() != Fate.TAKE || inbound.hasBody())) {
        switch (fates.removeFirst()) {
          case PASS -> inbound.pass();
          case DROP -> inbound.drop();
          default -> taken.add(inbound.take());
        }
      }
      inbound.emit();
    }

    // Read only now, as a slow socket would: later input must not have overwritten them.
    ByteBuf passed = Unpooled.buffer();
    emitted.forEach(passed::writeBytes);
    emitted.forEach(ByteBuf::release);
    assertThat(passed).isEqualTo(toPass.bytes());
    assertThat(taken.bytes()).isEqualTo(toTake.bytes());
    assertThat(fates).isEmpty();
    assertThat(allocator.metric().usedHeapMemory()).isZero();
  }

  @Test
  void statedLengthReservesNothing() {
    var allocator = new UnpooledByteBufAllocator(false);
    var inbound = new Inbound();
    inbound.add(allocator, allocator.heapBuffer(5).writeByte('d').writeInt(Integer.MAX_VALUE));
    inbound.pass();
    for (int i = 0; i < 100; i++) {
      inbound.add(allocator, allocator.heapBuffer(1000).writeZero(1000));
      assertThat(inbound.hasHeader()).isFalse();
      inbound.emit();
    }
    assertThat(allocator.metric().usedHeapMemory()).isZero();
    assertThat(inbound.betweenFrames()).isFalse();
  }

  @Test
  void bindReadsBackAsWritten() {
    var random = new Random(2);
    for (int round = 0; round < 200; round++) {
      checkBind(random);
    }
  }

  private static void checkBind(Random random) {
    var values = new ArrayList<byte[]>();
    for (int i = random.nextInt(9); i > 0; i--) {
      byte[] value = new byte[random.nextInt(21)];
      random.nextBytes(value);
      values.add(value.length == 1 ? null : value);
    }
    var arguments = new Arguments(List.of(1), values);
    Fields fields =
        bodyOf(new Messages().bind("portal", "n".repeat(70), arguments, List.of(true, false)));
    assertThat(fields.name()).isEqualTo("portal");
    assertThat(fields.name()).as("cut as PostgreSQL cuts it").isEqualTo("n".repeat(63));
    assertThat(Arguments.read(fields)).usingRecursiveComparison().isEqualTo(arguments);
    assertThat(fields.rest()).containsExactly(0, 2, 0, 1, 0, 0);
  }

  @Test
  void damagedMessagesAreReadOrRefusedCleanly() {
    var random = new Random(3);
    for (int round = 0; round < 2000; round++) {
      checkDamaged(random);
    }
  }

  private static void checkDamaged(Random random) {
    var arguments = Arguments.ofText(List.of("a", "", "three"), UTF_8);
    byte[] bind =
        damage(bodyOf(new Messages().bind("p", "s", arguments, List.of())).rest(), random);
    Throwable fromBind =
        catchThrowable(() -> {
          Fields fields = new Frame(Request.BIND, bind).fields();
          fields.name();
          fields.name();
          Arguments.read(fields);
        });
    assertThat(fromBind == null || fromBind instanceof ProtocolViolation)
        .as("%s", fromBind)
        .isTrue();

    byte[] login = damage("\0\3\0\0user\0ann\0database\0shop\0\0".getBytes(UTF_8), random);
    Throwable fromLogin = catchThrowable(() -> Startup.read(new Frame((byte) 0, login)));
    assertThat(
            fromLogin == null
                || fromLogin instanceof ProtocolViolation
                || fromLogin instanceof SqlError)
        .as("%s", fromLogin)
        .isTrue();
  }

  @Test
  void reportsKeepTheirFields() {
    var error = new SqlError("22012", "division by zéro", "Detail.", "Hint.");
    assertThat(Report.read(Report.of("ERROR", error, UTF_8), UTF_8))
        .usingRecursiveComparison()
        .isEqualTo(error);
    assertThat(Report.isFatal(Report.of("FATAL", error, UTF_8))).isTrue();
    assertThat(Report.isFatal(Report.of("ERROR", error, UTF_8))).isFalse();
  }

  private static byte[] damage(byte[] body, Random random) {
    for (int i = random.nextInt(3); i > 0; i--) {
      body[random.nextInt(body.length)] = (byte) random.nextInt(256);
    }
    return random.nextBoolean() ? body : Arrays.copyOf(body, random.nextInt(body.length + 3));
  }

  private static Fields bodyOf(Messages one) {
    byte[] bytes = ByteBufUtil.getBytes(one.bytes());
    return new Frame(bytes[0], Arrays.copyOfRange(bytes, 5, bytes.length)).fields();
  }
}
