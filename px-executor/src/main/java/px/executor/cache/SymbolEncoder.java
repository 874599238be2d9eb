package px.executor.cache;

import static px.executor.cache.SymbolTable.ESCAPE;
import static px.executor.vector.Heap.WORD;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import px.executor.cache.SymbolTable.Symbol;
import px.executor.vector.Heap;

/** Learns a {@link SymbolTable} from a sample of some strings, and encodes with it. */
final class SymbolEncoder {
  private static final int SAMPLE_BYTES = 12 << 10;
  private static final int SAMPLE_BYTES_PER_ENTRY = 256;
  private static final int ROUNDS = 5;
  private static final int HASH_BITS = 12;

  /** In training, an escaped byte counts as a symbol numbered from here. */
  private static final int LITERALS = 256;

  private final List<Symbol> symbols = new ArrayList<>();

  // A match is a length, shifted by eight bits, and a code. Longer symbols are found by their first
  // three bytes, so no two of them may start alike.
  private final short[] byOneByte = new short[1 << Byte.SIZE];
  private final short[] byTwoBytes = new short[1 << Short.SIZE];
  private final short[] longMatches = new short[1 << HASH_BITS];
  private final long[] longWords = new long[1 << HASH_BITS];

  private SymbolEncoder() {
    choose(Map.of());
  }

  /**
   * Each round encodes the sample, and keeps the symbols and adjacent pairs that cover the most.
   */
  static SymbolEncoder train(Heap strings) {
    var encoder = new SymbolEncoder();
    long usable =
        Math.min(strings.end(strings.size() - 1), (long) strings.size() * SAMPLE_BYTES_PER_ENTRY);
    int stride = (int) Math.max(1, usable / SAMPLE_BYTES);
    for (int round = 1; round <= ROUNDS; round++) {
      encoder.choose(encoder.gains(strings, stride, round));
    }
    return encoder;
  }

  SymbolTable table() {
    return new SymbolTable(symbols);
  }

  /** Appends the codes of one entry, at most two for each byte, and returns where they end. */
  int encode(Heap strings, int entry, byte[] codes, int start) {
    byte[] text = strings.bytes();
    int end = strings.end(entry);
    int at = start;
    for (int i = strings.start(entry); i < end; ) {
      long word = (long) WORD.get(text, i);
      int match = match(word, end - i);
      codes[at] = (byte) match;
      codes[at + 1] = (byte) word;
      at += 1 + (((match & 0xff) + 1) >>> Byte.SIZE);
      i += match >>> Byte.SIZE;
    }
    return at;
  }

  private int match(long word, int left) {
    int slot = slot(word);
    int match = longMatches[slot];
    int length = match >>> Byte.SIZE;
    if (match != 0
        && (word & (-1L >>> (Long.SIZE - Byte.SIZE * length))) == longWords[slot]
        && length <= left) {
      return match;
    }
    return left > 1 ? byTwoBytes[(int) word & 0xffff] : byOneByte[(int) word & 0xff];
  }

  private static int slot(long word) {
    return (((int) word & 0xffffff) * 0x9e3779b1) >>> (Integer.SIZE - HASH_BITS);
  }

  private Map<Symbol, Integer> gains(Heap strings, int stride, int round) {
    int[] counts = new int[2 * LITERALS];
    int[] pairs = new int[2 * SAMPLE_BYTES];
    int pairCount = 0;
    byte[] text = strings.bytes();
    for (int entry = round % stride; entry < strings.size(); entry += stride) {
      int end = Math.min(strings.end(entry), strings.start(entry) + SAMPLE_BYTES_PER_ENTRY);
      int previous = -1;
      for (int i = strings.start(entry); i < end && pairCount < pairs.length; ) {
        int match = match((long) WORD.get(text, i), end - i);
        int number = (match & 0xff) == ESCAPE ? LITERALS + (text[i] & 0xff) : match & 0xff;
        counts[number]++;
        if (previous >= 0 && round < ROUNDS) {
          pairs[pairCount++] = previous << Short.SIZE | number;
        }
        previous = number;
        i += match >>> Byte.SIZE;
      }
    }
    return gains(counts, Arrays.copyOf(pairs, pairCount));
  }

  private Map<Symbol, Integer> gains(int[] counts, int[] pairs) {
    Map<Symbol, Integer> gains = new HashMap<>();
    for (int number = 0; number < counts.length; number++) {
      if (counts[number] > 0) {
        Symbol symbol = symbol(number);
        // Without its symbol a single byte would take two, and a slow turn in decoding.
        int weight = symbol.length() == 1 ? Long.BYTES : symbol.length();
        gains.merge(symbol, counts[number] * weight, Integer::sum);
      }
    }
    Arrays.sort(pairs);
    for (int from = 0, to = 1; to <= pairs.length; to++) {
      if (to == pairs.length || pairs[to] != pairs[from]) {
        Symbol first = symbol(pairs[from] >>> Short.SIZE);
        if (to - from > 1 && first.length() < Long.BYTES) {
          Symbol both = first.followedBy(symbol(pairs[from] & 0xffff));
          gains.merge(both, (to - from) * both.length(), Integer::sum);
        }
        from = to;
      }
    }
    return gains;
  }

  private Symbol symbol(int number) {
    return number < LITERALS ? symbols.get(number) : new Symbol((long) number - LITERALS, 1);
  }

  private void choose(Map<Symbol, Integer> gains) {
    symbols.clear();
    Arrays.fill(longMatches, (short) 0);
    Arrays.fill(byOneByte, (short) (1 << Byte.SIZE | ESCAPE));
    List<Map.Entry<Symbol, Integer>> best = new ArrayList<>(gains.entrySet());
    best.sort(Map.Entry.comparingByValue(Comparator.reverseOrder()));
    for (int i = 0; i < best.size() && symbols.size() < ESCAPE; i++) {
      add(best.get(i).getKey());
    }
    for (int second = 0; second < byOneByte.length; second++) {
      System.arraycopy(byOneByte, 0, byTwoBytes, second << Byte.SIZE, byOneByte.length);
    }
    for (int code = 0; code < symbols.size(); code++) {
      if (symbols.get(code).length() == 2) {
        byTwoBytes[(int) symbols.get(code).word()] = (short) (2 << Byte.SIZE | code);
      }
    }
  }

  private void add(Symbol symbol) {
    short match = (short) (symbol.length() << Byte.SIZE | symbols.size());
    if (symbol.length() == 1) {
      byOneByte[(int) symbol.word()] = match;
    } else if (symbol.length() > 2) {
      int slot = slot(symbol.word());
      if (longMatches[slot] != 0) {
        return;
      }
      longMatches[slot] = match;
      longWords[slot] = symbol.word();
    }
    symbols.add(symbol);
  }
}
