package px.executor.rows;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import px.executor.run.Execution;

/**
 * Takes an operator through its partitions. A part that does not fit in memory is divided again,
 * unless most of its rows have one key.
 */
public final class PartByPart {
  private PartByPart() {}

  /** How the work on one part ended. */
  public enum Outcome {
    MORE_WANTED,
    NO_MORE_WANTED,
    /** Nothing has been output for it. */
    TOO_LARGE;

    public static Outcome of(boolean moreWanted) {
      return moreWanted ? MORE_WANTED : NO_MORE_WANTED;
    }
  }

  /** What an operator does with a part, given as its rows from each input. */
  public interface Work {
    /** Runs on one segment, beside other parts. */
    Outcome attempt(int segment, List<Partitions.Part> part);

    /** For a part that dividing would not shrink. Runs alone, and tells whether more is wanted. */
    boolean runIndivisible(List<Partitions.Part> part);
  }

  /** The first input is the one that must fit. Tells whether more rows are wanted. */
  public static boolean run(Execution execution, List<Partitions> inputs, Work work) {
    inputs.forEach(Partitions::finish);
    List<List<Partitions.Part>> divisible = new ArrayList<>();
    for (List<Partitions.Part> part : partsOf(inputs)) {
      // These go first: if one fails, the primary can take over only while no row has gone out.
      if (part.getFirst().isDivisible()) {
        divisible.add(part);
      } else if (!work.runIndivisible(part)) {
        return false;
      }
    }
    Queue<List<Partitions.Part>> tooLarge = new ConcurrentLinkedQueue<>();
    boolean wanted =
        execution.share(
            divisible.size(),
            (segment, piece) -> {
              Outcome outcome = work.attempt(segment, divisible.get(piece));
              if (outcome == Outcome.TOO_LARGE) {
                tooLarge.add(divisible.get(piece));
              }
              return outcome != Outcome.NO_MORE_WANTED;
            });
    return wanted && tooLarge.stream().allMatch(part -> runDivided(execution, part, work));
  }

  private static List<List<Partitions.Part>> partsOf(List<Partitions> inputs) {
    int count = inputs.getFirst().partCount();
    return IntStream.range(0, count)
        .mapToObj(number -> inputs.stream().map(input -> input.part(number, count)).toList())
        .toList();
  }

  private static boolean runDivided(Execution execution, List<Partitions.Part> part, Work work) {
    List<Partitions> finer = new ArrayList<>();
    try {
      for (Partitions.Part input : part) {
        finer.add(input.finerPartitions());
        input.sendTo(execution.checking(finer.getLast().sinks().of(0)));
      }
      return run(execution, finer, work);
    } finally {
      finer.forEach(Partitions::close);
    }
  }
}
