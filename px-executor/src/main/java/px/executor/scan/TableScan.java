package px.executor.scan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import px.catalog.snapshot.Lease;
import px.executor.cache.Coverage;
import px.executor.cache.FieldKey;
import px.executor.cache.Granule;
import px.executor.cache.Layer;
import px.executor.cache.StoredColumn;
import px.executor.cache.Wanted;
import px.executor.replica.Limits;
import px.executor.run.Backlog;
import px.executor.run.BlockRange;
import px.executor.run.Execution;
import px.executor.run.KeyFilter;
import px.executor.run.PerSegment;
import px.executor.run.Producer;
import px.executor.run.Sink;
import px.executor.run.Sinks;
import px.plan.Plan;
import px.plan.ProcessReport.Counter;

/**
 * Runs a {@link Plan.Scan}. Segments take pieces of this node's granules as they come free. Settled
 * blocks come from the cache, which is first brought up to date; the others from the primary.
 */
final class TableScan implements Producer {
  private static final int PIECES_PER_SEGMENT = 4;
  private static final int SMALLEST_PIECE_BLOCKS = 64;
  private static final int UNSETTLED_BLOCKS_PER_PIECE = 256;

  /** Read by themselves under a LIMIT, before a whole granule is loaded. */
  private static final int TRIAL_BLOCKS = 2;

  /** What reading a block from PostgreSQL costs over finding it cached, on the safe side. */
  private static final long READ_NANOS_PER_BLOCK = 100_000;

  private final Plan.Scan scan;
  private final List<Share> shares;
  private final List<FieldKey> keys;
  private final ScanFilter filter;
  private final QueryStorage storage;
  private final Execution execution;
  private final LongAdder servedBlocks = new LongAdder();
  private final LongAdder loadedBlocks = new LongAdder();
  private final LongAdder skippedBlocks = new LongAdder();

  private sealed interface Piece {}

  /** The settled blocks among some of the granule at that position in the share. */
  private record Settled(Share share, int position, int first, int end) implements Piece {
    int granule() {
      return share.granules().get(position);
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Unsettled(Leaf leaf, int[] blocks) implements Piece {}

  /** All of some blocks of a granule whose home is slower. This node does not cache them. */
  private record TakenOver(Leaf leaf, int first, int end) implements Piece {}

  TableScan(Plan.Scan scan, List<KeyFilter> keyFilters, QueryStorage storage, Execution execution) {
    this.scan = scan;
    this.shares = storage.shares(scan, execution);
    this.keys = storage.keys(scan);
    this.filter = new ScanFilter(scan, keyFilters, Set.of());
    this.storage = storage;
    this.execution = execution;
  }

  @Override
  public void run(Sinks sinks) {
    shares.forEach(share -> storage.renew(share, keys));
    List<Piece> pieces = pieces();
    var segments = new PerSegment<>(execution, segment -> new Segment(sinks.of(segment)));
    try {
      Settled first =
          !pieces.isEmpty() && pieces.getFirst() instanceof Settled settled ? settled : null;
      if (first != null
          && Limits.mayStopEarly(scan, execution)
          && !tryStart(first, pieces, segments.get(0))) {
        return;
      }
      // Changed blocks are few, and one connection reads them sooner than several could be opened.
      boolean cold = first != null && !hasColumns(first);

      new Backlog<>(pieces, scan.full() || !storage.mayConnectLate(execution) ? null : new Trade())
          .run(
              scan,
              execution,
              cold ? execution.segments() : execution.computeSegments(),
              (segment, piece) -> segments.get(segment).run(piece));
    } finally {
      long fromCache = Math.max(0, servedBlocks.sum() - loadedBlocks.sum());
      execution.profile().count(scan, Counter.CACHE_BLOCKS, fromCache);
      execution.profile().count(scan, Counter.SKIPPED_BLOCKS, skippedBlocks.sum());
    }
  }

  /** Loads this node's granules, and outputs nothing. */
  void load() {
    for (Share share : shares) {
      Loader loader = new Loader(share.leaf(), keys, new LoaderClient());
      var next = new AtomicInteger();
      int count = share.granules().size();
      execution.parallel(
          count,
          _ -> {
            for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
              execution.checkFailure();
              share.leaf().granule(share.granules().get(i)).touch(keys);
              loader.load(share.granules().get(i), share.after(i));
            }
          });
    }
  }

  private List<Piece> pieces() {
    int granules = shares.stream().mapToInt(share -> share.granules().size()).sum();
    int cuts =
        Math.ceilDiv(PIECES_PER_SEGMENT * execution.computeSegments(), Math.max(1, granules));
    List<Piece> pieces = new ArrayList<>();
    for (Share share : shares) {
      for (int position = 0; position < share.granules().size(); position++) {
        int first = share.leaf().firstBlock(share.granules().get(position));
        int end = share.leaf().endBlock(share.granules().get(position));
        int size = Math.max(SMALLEST_PIECE_BLOCKS, Math.ceilDiv(end - first, cuts));
        for (long from = first; from < end; from += size) {
          pieces.add(new Settled(share, position, (int) from, (int) Math.min(end, from + size)));
        }
      }
    }
    // Early, so that the wait for the primary overlaps the other segments' work.
    int at = Math.min(1, pieces.size());
    for (Share share : shares) {
      int[] blocks = share.unsettled();
      for (int from = 0; from < blocks.length; from += UNSETTLED_BLOCKS_PER_PIECE) {
        int to = Math.min(blocks.length, from + UNSETTLED_BLOCKS_PER_PIECE);
        pieces.add(at++, new Unsettled(share.leaf(), Arrays.copyOfRange(blocks, from, to)));
      }
    }
    return pieces;
  }

  private boolean isCached(Settled piece) {
    return storage.usesCache()
        && !piece.share.leaf().granule(piece.granule()).layers().isEmpty()
        && piece.share.leaf().isCached(piece.granule(), keys);
  }

  private boolean hasColumns(Settled piece) {
    return storage.usesCache()
        && FieldKey.orRows(keys).stream()
            .allMatch(piece.share.leaf().granule(piece.granule())::has);
  }

  /**
   * Takes off the first piece, or a few blocks of it if it is not cached, and tells whether more
   * rows are wanted after those.
   */
  private boolean tryStart(Settled whole, List<Piece> pieces, Segment segment) {
    if (isCached(whole)) {
      return segment.run(pieces.removeFirst());
    }
    storage.fillStart(whole.share, keys);

    int end = whole.first + TRIAL_BLOCKS;
    if (whole.end - end < TRIAL_BLOCKS) {
      return true;
    }
    pieces.set(0, new Settled(whole.share, whole.position, end, whole.end));
    Leaf leaf = whole.share.leaf();
    return segment.readDirectly(leaf, new Coverage(List.of(), leaf.wanted(whole.first, end), keys));
  }

  /**
   * A granule's home keeps what it has yet to cache. It also keeps a piece with unsettled blocks:
   * the other node may have heard of fewer commits or of more, and so disagree on which those are.
   */
  private final class Trade implements Backlog.Trade<Piece> {
    @Override
    public Optional<BlockRange> blocksOf(Piece piece) {
      return piece instanceof Settled settled
              && settled.share.leaf().versions().settled(settled.first, settled.end)
              && (!storage.usesCache() || isCached(settled))
          ? Optional.of(new BlockRange(settled.share.leaf().oid(), settled.first, settled.end))
          : Optional.empty();
    }

    @Override
    public Piece pieceOf(BlockRange blocks) {
      Leaf leaf = shares.get(scan.leaves().indexOf(blocks.relation())).leaf();
      return new TakenOver(leaf, blocks.first(), blocks.end());
    }

    @Override
    public long surchargeNanos() {
      return storage.usesCache() ? READ_NANOS_PER_BLOCK * blocksPerGranule() : 0;
    }
  }

  private int blocksPerGranule() {
    return execution.services().granules().blocksPerGranule();
  }

  private final class Segment {
    private final Sink sink;
    private @Nullable Scanner scanner;
    private @Nullable DirectScan direct;

    Segment(Sink sink) {
      this.sink = sink;
    }

    /** Tells whether more rows are wanted. */
    boolean run(Piece piece) {
      execution.checkFailure();
      return switch (piece) {
        case Unsettled(Leaf leaf, int[] blocks) -> direct().run(leaf.reader(), blocks, true);
        case Settled settled -> {
          boolean wanted = scanOrRead(settled.share.leaf(), cover(settled));
          settled.share.leaf().granule(settled.granule()).tuneSoon(keys);
          yield wanted;
        }
        case TakenOver(Leaf leaf, int first, int end) -> {
          List<Layer> layers =
              storage.usesCache() ? leaf.granule(first / blocksPerGranule()).layers() : List.of();
          yield scanOrRead(leaf, new Coverage(layers, leaf.wanted(first, end), keys))
              && direct().run(leaf.reader(), leaf.versions().unsettled(first, end), true);
        }
      };
    }

    private boolean scanOrRead(Leaf leaf, Coverage coverage) {
      return coverage.parts().stream().allMatch(this::scan)
          && (coverage.isComplete() || readDirectly(leaf, coverage));
    }

    private Coverage cover(Settled piece) {
      Leaf leaf = piece.share.leaf();
      Wanted wanted = leaf.wanted(piece.first, piece.end);
      if (!storage.usesCache()) {
        return new Coverage(List.of(), wanted, keys);
      }
      Granule granule = leaf.granule(piece.granule());
      if (piece.first == leaf.firstBlock(piece.granule())) {
        granule.touch(keys);
      }
      var coverage = new Coverage(granule.layers(), wanted, keys);
      if (coverage.isComplete()) {
        return coverage;
      }
      if (!coverage.parts().isEmpty()) {
        storage.follow(piece.share);
      }
      var loader = new Loader(leaf, keys, new LoaderClient());
      return new Coverage(
          loader.load(piece.granule(), piece.share.after(piece.position)), wanted, keys);
    }

    private boolean scan(Coverage.Part part) {
      if (scanner == null) {
        scanner = new Scanner(filter, scan.outputs(), sink, execution);
      }
      StoredColumn[] columns = new StoredColumn[keys.size()];
      Arrays.setAll(columns, field -> part.layer().column(keys.get(field)));
      servedBlocks.add(part.blocks());
      if (!scanner.bind(columns)) {
        skippedBlocks.add(part.blocks());
        return true;
      }
      return scanner.scan(part.runs());
    }

    boolean readDirectly(Leaf leaf, Coverage coverage) {
      return direct().run(leaf.reader(), coverage.missing(), false);
    }

    private DirectScan direct() {
      if (direct == null) {
        direct = new DirectScan(scan, keys, filter, storage.leases(), sink, execution);
      }
      return direct;
    }
  }

  private final class LoaderClient implements Loader.Client {
    @Override
    public <T> T withLease(Function<Lease, T> body) {
      return storage.leases().onLocal(body);
    }

    @Override
    public void checkWanted() {
      execution.checkFailure();
    }

    @Override
    public boolean isWaitedFor() {
      return true;
    }

    @Override
    public void loaded(int blocks, boolean fromPrimary) {
      loadedBlocks.add(blocks);
      execution
          .profile()
          .count(scan, fromPrimary ? Counter.PRIMARY_BLOCKS : Counter.REPLICA_BLOCKS, blocks);
    }
  }
}
