package px.executor.cache;

import static px.executor.vector.Heap.WORD;

import java.util.List;

/**
 * Up to 255 strings of one to eight bytes, each written as a one-byte code, in the manner of FSST.
 * The last code escapes a byte that stands for itself. Any row decodes without the others, at one
 * store for each code.
 */
final class SymbolTable {
  static final int ESCAPE = 255;
  static final int BYTES = (ESCAPE + 1) * (Long.BYTES + 1);

  private final long[] words = new long[ESCAPE + 1];
  private final byte[] lengths = new byte[ESCAPE + 1];

  /** Its bytes are the word's lowest, and the others are zero. */
  record Symbol(long word, int length) {
    /** Cut off at eight bytes. */
    Symbol followedBy(Symbol next) {
      return length == Long.BYTES
          ? this
          : new Symbol(
              word | next.word << (Byte.SIZE * length), Math.min(Long.BYTES, length + next.length));
    }
  }

  SymbolTable(List<Symbol> symbols) {
    for (int code = 0; code < symbols.size(); code++) {
      words[code] = symbols.get(code).word;
      lengths[code] = (byte) symbols.get(code).length;
    }
  }

  /** May overwrite up to seven bytes past the text. */
  void decode(byte[] codes, int from, int to, byte[] text, int start) {
    int at = start;
    int i = from;
    while (i < to) {
      // An inner loop with a fixed stride is one that the JIT unrolls.
      for (; i < to; i++) {
        int code = codes[i] & 0xff;
        if (code == ESCAPE) {
          break;
        }
        WORD.set(text, at, words[code]);
        at += lengths[code];
      }
      if (i < to) {
        text[at++] = codes[i + 1];
        i += 2;
      }
    }
  }
}
