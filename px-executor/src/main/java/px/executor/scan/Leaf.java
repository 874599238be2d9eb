package px.executor.scan;

import java.util.List;
import px.catalog.snapshot.BlockVersions;
import px.executor.cache.CachedTable;
import px.executor.cache.Coverage;
import px.executor.cache.FieldKey;
import px.executor.cache.Granule;
import px.executor.cache.Wanted;

/** One relation that holds rows of a scanned table, as one reader sees it. */
record Leaf(BlockReader reader, BlockVersions versions, CachedTable cached) {
  int oid() {
    return reader.table().oid();
  }

  int granuleCount() {
    return Math.ceilDiv(reader.table().blocks(), cached.identity().blocksPerGranule());
  }

  int firstBlock(int granule) {
    return granule * cached.identity().blocksPerGranule();
  }

  int endBlock(int granule) {
    return (int)
        Math.min(reader.table().blocks(), (granule + 1L) * cached.identity().blocksPerGranule());
  }

  Granule granule(int number) {
    return cached.granule(number);
  }

  /** Whether the cache has all the granule's settled blocks in these fields. */
  boolean isCached(int granule, List<FieldKey> fields) {
    return new Coverage(granule(granule).layers(), wanted(granule), fields).isComplete();
  }

  Wanted wanted(int granule) {
    return wanted(firstBlock(granule), endBlock(granule));
  }

  /** The settled blocks of a run, at their versions. */
  Wanted wanted(int first, int end) {
    long[] wanted = new long[end - first];
    if (versions.newest(first, end) > 0) {
      for (int block = first; block < end; block++) {
        long version = versions.version(block);
        wanted[block - first] = version <= versions.cut() ? version : Wanted.NOT;
      }
    }
    return new Wanted(first, wanted);
  }
}
