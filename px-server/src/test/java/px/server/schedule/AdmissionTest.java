package px.server.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import px.catalog.SqlError;
import px.catalog.Unsupported;

class AdmissionTest {
  private static final Duration FOREVER = Duration.ofHours(1);
  private static final Map<String, Integer> A = Map.of("a", 4);
  private static final Map<String, Integer> BOTH = Map.of("a", 4, "b", 4);

  private final Admission admission = new Admission();

  @Test
  void aQueryGetsWorkersOnAllItsNodesOrOnNone() {
    Admission.Ticket first = admission.take(A, 3, false);
    assertThatThrownBy(() -> admission.take(BOTH, 2, false))
        .isInstanceOfSatisfying(SqlError.class, e -> assertThat(e.sqlState()).isEqualTo("53400"))
        .hasMessage("over px max workers, already 3 workers, max 4 workers");
    assertThat(admission.inUse("b")).isZero();
    first.release("a");
    first.release("a");
    admission.take(BOTH, 4, false);
    assertThat(admission.inUse("a")).isEqualTo(4);
  }

  @Test
  void aCheapQueryGoesToThePrimaryUnlessItCouldNeverFit() {
    admission.take(A, 3, false);
    assertThatThrownBy(() -> admission.take(A, 2, true)).isInstanceOf(Unsupported.class);
    assertThatThrownBy(() -> admission.take(A, 5, true)).isInstanceOf(SqlError.class);
  }

  @Test
  void aSmallQueryDoesNotOvertakeALargeOneOnTheSameNode() {
    Admission.Ticket running = admission.enqueue(A, 2, FOREVER, Duration.ZERO);
    Admission.Ticket large = admission.enqueue(A, 4, FOREVER, Duration.ZERO);
    Admission.Ticket small = admission.enqueue(A, 1, FOREVER, Duration.ZERO);
    assertThat(admission.enqueue(Map.of("b", 4), 1, FOREVER, Duration.ZERO).granted()).isDone();
    assertThat(small.granted()).isNotDone();

    running.release("a");
    assertThat(large.granted()).isDone();
    assertThat(small.granted()).isNotDone();
    large.release("a");
    assertThat(small.granted()).isDone();
  }

  @Test
  void aQueryThatTiresOfQueuingMakesWayAndGoesToThePrimary() {
    admission.take(A, 2, false);
    Admission.Ticket large = admission.enqueue(A, 4, Duration.ofMillis(10), Duration.ZERO);
    Admission.Ticket small = admission.enqueue(A, 1, FOREVER, Duration.ZERO);
    assertThatThrownBy(large.granted()::join)
        .hasCauseInstanceOf(Unsupported.class)
        .hasMessageContaining("polar_px_max_queuing_time");
    small.granted().join();
    assertThat(admission.inUse("a")).isEqualTo(3);
    assertThat(admission.queued()).isZero();
  }

  @Test
  void aCrowdReachesAPrimaryOnTheSameCoresOneAtATime() {
    Admission.Ticket running = admission.take(A, 4, false);
    Admission.Ticket first = admission.enqueue(A, 4, Duration.ZERO, FOREVER);
    assertThatThrownBy(first.granted()::join).hasCauseInstanceOf(Unsupported.class);

    Admission.Ticket patient = admission.enqueue(A, 1, FOREVER, FOREVER);
    Admission.Ticket heldBack = admission.enqueue(A, 1, Duration.ZERO, FOREVER);
    Admission.Ticket elsewhere = admission.enqueue(A, 1, Duration.ofMillis(20), Duration.ZERO);
    assertThatThrownBy(elsewhere.granted()::join).hasCauseInstanceOf(Unsupported.class);
    running.release("a");
    assertThat(patient.granted()).isCompleted();
    assertThat(heldBack.granted()).isCompleted();
  }
}
