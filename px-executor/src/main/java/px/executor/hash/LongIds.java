package px.executor.hash;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Batch;
import px.executor.vector.Bounds;
import px.executor.vector.Hashes;
import px.executor.vector.Vector;
import px.plan.Kind;

/**
 * Numbers distinct longs 0, 1, 2 and so on as it meets them. Keys that lie close together, as most
 * identifiers do, index pages directly, which keeps a clustered input's locality; others are
 * hashed.
 */
public final class LongIds {
  static final int PAGE_BITS = 8;
  private static final int PAGE_SIZE = 1 << PAGE_BITS;
  private static final int MAX_PAGES = 1 << 20;
  private static final int FREE_PAGES = 2048;
  private static final int SLOTS_PER_KEY = 24;
  private static final int[] NO_PAGE = new int[PAGE_SIZE];

  private long[] keys = new long[16];
  private int size;
  private int nullId = -1;

  /** Each entry is an id plus one, for the key {@code (firstPage + page) * PAGE_SIZE + slot}. */
  private int[][] pages = new int[0][];

  private long firstPage;
  private int usedPages;

  /** Pairs of a key and its id plus one; empty while keys are paged. */
  private long[] slots = new long[0];

  private int shift;

  /** While keys arrive in order, each is new or the last, and none needs to be looked up. */
  private boolean inOrder;

  /** For {@link #assign} alone, and quickest when the keys come in order. */
  public static LongIds ofClusteredKeys() {
    var ids = new LongIds();
    ids.inOrder = true;
    return ids;
  }

  /** With room for so many keys that are expected to be scattered. */
  public static LongIds ofScatteredKeys(int count) {
    var ids = new LongIds();
    ids.keys = new long[Math.max(ids.keys.length, count)];
    ids.rehash(count);
    return ids;
  }

  /** The keys, by id. */
  public Vector keys(Kind kind) {
    var all = new Vector(kind, size);
    System.arraycopy(keys, 0, all.words(), 0, size);
    if (nullId >= 0) {
      all.setNull(nullId);
    }
    Bounds.measure(all, size).setOn(all);
    return all;
  }

  public int size() {
    return size;
  }

  public long retainedBytes() {
    return (long) Long.BYTES * (keys.length + slots.length)
        + (long) Integer.BYTES * (pages.length + (long) usedPages * PAGE_SIZE);
  }

  /**
   * Finds each word's id; all NULLs share one.
   *
   * @param fresh receives the rows that brought a new key, in the order of their ids
   * @return how many did
   */
  public int assign(long[] words, boolean @Nullable [] nulls, int count, int[] ids, int[] fresh) {
    int before = size;
    if (inOrder && count > 0) {
      if (nulls == null && continuesOrder(words, count)) {
        assignInOrder(words, count, ids, fresh);
        return size - before;
      }
      leaveOrder();
    }
    boolean anyMissing =
        slots.length == 0 ? findInPages(words, count, ids) : findAtHome(words, 0, count, ids);
    if (anyMissing && nulls == null && slots.length > 0) {
      assignRestInSlots(words, count, ids, fresh);
    } else if (anyMissing || nulls != null) {
      assignRest(words, nulls, count, ids, fresh);
    }
    return size - before;
  }

  private void leaveOrder() {
    inOrder = false;
    if (!placeAllInPages()) {
      rehash(size);
    }
  }

  private void assignRest(
      long[] words, boolean @Nullable [] nulls, int count, int[] ids, int[] fresh) {
    int before = size;
    for (int row = 0; row < count; row++) {
      boolean isNull = nulls != null && nulls[row];
      if (isNull || ids[row] < 0) {
        int id = isNull ? nullId : find(words[row]);
        if (id < 0) {
          fresh[size - before] = row;
          id = isNull ? addNull() : add(words[row]);
        }
        ids[row] = id;
      }
    }
  }

  /** Lists the rows that are left first, and finds or adds each key in one walk. */
  private void assignRestInSlots(long[] words, int count, int[] ids, int[] fresh) {
    int left = 0;
    for (int row = 0; row < count; row++) {
      fresh[left] = row;
      left += ids[row] >>> 31;
    }
    if (size + left > keys.length) {
      keys = Arrays.copyOf(keys, 2 * Math.max(keys.length, left));
    }
    if (size + left >= slots.length / 2) {
      rehash(size + left);
    }
    long[] table = slots;
    int next = size;
    for (int i = 0; i < left; i++) {
      int row = fresh[i];
      long key = words[row];
      int at = home(key);
      while (table[at + 1] != 0 && table[at] != key) {
        at = (at + 2) & (table.length - 1);
      }
      if (table[at + 1] == 0) {
        fresh[next - size] = row;
        keys[next++] = key;
        table[at] = key;
        table[at + 1] = next;
      }
      ids[row] = (int) table[at + 1] - 1;
    }
    size = next;
    if (size > table.length / 4) {
      grow();
    }
  }

  /**
   * Only reads, so that the processor waits for many rows' memory at once. Tells whether any id is
   * left at -1.
   */
  private boolean findInPages(long[] words, int count, int[] ids) {
    int all = 0;
    for (int row = 0; row < count; row++) {
      ids[row] = findInPage(words[row]);
      all |= ids[row];
    }
    return all < 0;
  }

  /** The same, for the keys that are in the first slot that they could be in. */
  private boolean findAtHome(long[] words, int from, int to, int[] ids) {
    long[] table = slots;
    int all = 0;
    for (int row = from; row < to; row++) {
      int at = home(words[row]);
      long difference = table[at] ^ words[row];
      ids[row] = ((int) table[at + 1] - 1) | (int) ((difference | -difference) >> 63);
      all |= ids[row];
    }
    return all < 0;
  }

  private boolean continuesOrder(long[] words, int count) {
    for (int row = 1; row < count; row++) {
      if (words[row] < words[row - 1]) {
        return false;
      }
    }
    return size == 0 || words[0] >= keys[size - 1];
  }

  private void assignInOrder(long[] words, int count, int[] ids, int[] fresh) {
    if (size + count > keys.length) {
      keys = Arrays.copyOf(keys, 2 * (size + count));
    }
    long[] known = keys;
    int before = size;
    int next = before;
    long last = before == 0 ? ~words[0] : known[before - 1];
    for (int row = 0; row < count; row++) {
      long key = words[row];
      known[next] = key;
      fresh[next - before] = row;
      next += (int) (((key ^ last) | -(key ^ last)) >>> 63);
      ids[row] = next - 1;
      last = key;
    }
    size = next;
  }

  private int findInPage(long key) {
    long page = (key >> PAGE_BITS) - firstPage;
    return page >= 0 && page < pages.length
        ? pages[(int) page][(int) key & (PAGE_SIZE - 1)] - 1
        : -1;
  }

  /** Each word's id, or -1, for any number of words. Any thread may call it. */
  public void findAll(long[] words, int count, int[] ids) {
    if (slots.length == 0) {
      var _ = findInPages(words, count, ids);
      return;
    }
    for (int from = 0; from < count; from += Batch.CAPACITY) {
      int to = Math.min(count, from + Batch.CAPACITY);
      if (findAtHome(words, from, to, ids)) {
        findRest(words, from, to, ids);
      }
    }
  }

  private void findRest(long[] words, int from, int to, int[] ids) {
    for (int row = from; row < to; row++) {
      if (ids[row] < 0) {
        ids[row] = find(words[row]);
      }
    }
  }

  /** The key's id, or -1. */
  public int find(long key) {
    if (slots.length == 0) {
      return findInPage(key);
    }
    long[] table = slots;
    int at = home(key);
    while (table[at] != key && table[at + 1] != 0) {
      at = (at + 2) & (table.length - 1);
    }
    return (int) table[at + 1] - 1;
  }

  /** Of a key that is not there yet. */
  public int add(long key) {
    int id = nextId();
    keys[id] = key;
    if (slots.length == 0) {
      if (!placeInPage(key, id)) {
        rehash(size);
      }
    } else {
      placeInSlot(key, id);
      if (size > slots.length / 4) {
        grow();
      }
    }
    return id;
  }

  private int addNull() {
    nullId = nextId();
    return nullId;
  }

  private int nextId() {
    if (size == keys.length) {
      keys = Arrays.copyOf(keys, 2 * size);
    }
    return size++;
  }

  private int home(long key) {
    return (int) (((key ^ (key >>> 32)) * Hashes.ODD) >>> shift) << 1;
  }

  private void placeInSlot(long key, int id) {
    int at = home(key);
    while (slots[at + 1] != 0) {
      at = (at + 2) & (slots.length - 1);
    }
    slots[at] = key;
    slots[at + 1] = id + 1L;
  }

  /** That page, made if need be; null if the keys are too scattered for pages. */
  @SuppressWarnings("ReferenceEquality") // NO_PAGE is one shared array.
  private int @Nullable [] page(long page) {
    long index = page - firstPage;
    int[] existing = index >= 0 && index < pages.length ? pages[(int) index] : NO_PAGE;
    return existing != NO_PAGE ? existing : newPage(page);
  }

  private int @Nullable [] newPage(long page) {
    if (usedPages > FREE_PAGES + (long) size * SLOTS_PER_KEY / PAGE_SIZE
        || ((page < firstPage || page >= firstPage + pages.length) && !cover(page))) {
      return null;
    }
    int[] made = new int[PAGE_SIZE];
    pages[(int) (page - firstPage)] = made;
    usedPages++;
    return made;
  }

  private boolean placeInPage(long key, int id) {
    int[] page = page(key >> PAGE_BITS);
    if (page != null) {
      page[(int) key & (PAGE_SIZE - 1)] = id + 1;
    }
    return page != null;
  }

  /** Extends the directory to the page, and as far again, unless that makes it too long. */
  private boolean cover(long page) {
    if (pages.length == 0) {
      firstPage = page;
    }
    long length = 2 * (Math.max(page + 1, firstPage + pages.length) - Math.min(page, firstPage));
    if (length > MAX_PAGES) {
      return false;
    }
    int[][] wider = new int[(int) length][];
    Arrays.fill(wider, NO_PAGE);
    int offset = page < firstPage ? wider.length - pages.length : 0;
    System.arraycopy(pages, 0, wider, offset, pages.length);
    firstPage -= offset;
    pages = wider;
    return true;
  }

  /** Keys that looked scattered when they were few may have filled their range since. */
  private void grow() {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int id = 0; id < size; id++) {
      if (id != nullId) {
        min = Math.min(min, keys[id] >> PAGE_BITS);
        max = Math.max(max, keys[id] >> PAGE_BITS);
      }
    }
    if (max - min > (long) size * SLOTS_PER_KEY / PAGE_SIZE || !placeAllInPages()) {
      rehash(size);
    }
  }

  private boolean placeAllInPages() {
    slots = new long[0];
    for (int id = 0; id < size; id++) {
      if (id != nullId && !placeInPage(keys[id], id)) {
        return false;
      }
    }
    return true;
  }

  private void rehash(int expected) {
    pages = new int[0][];
    usedPages = 0;
    int bits = Math.max(6, 33 - Integer.numberOfLeadingZeros(expected));
    long[] old = slots;
    slots = new long[2 << bits];
    shift = Long.SIZE - bits;
    if (old.length > 0) {
      // A key's home is the top bits of its hash, so this order writes the new table front to back.
      for (int at = 0; at < old.length; at += 2) {
        if (old[at + 1] != 0) {
          placeInSlot(old[at], (int) old[at + 1] - 1);
        }
      }
      return;
    }
    for (int id = 0; id < size; id++) {
      if (id != nullId) {
        placeInSlot(keys[id], id);
      }
    }
  }
}
