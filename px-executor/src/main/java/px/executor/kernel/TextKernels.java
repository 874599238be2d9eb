package px.executor.kernel;

import static px.executor.kernel.RowKernels.toBytes;
import static px.executor.kernel.RowKernels.toWord;
import static px.executor.kernel.RowKernels.word;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.plan.value.ValueBuffer;

/** Functions of strings. An instance holds the views of one kernel's arguments. */
final class TextKernels {
  private static final int LENGTH_HEADER = 4;

  /** Past this, a batch of padded strings would be large enough to matter. */
  private static final int MAX_PADDED_LENGTH = 10_000;

  private final Slice text = new Slice();
  private final Slice second = new Slice();
  private final Slice third = new Slice();

  /** A function whose result is a part of its first argument. */
  @FunctionalInterface
  private interface Narrowing {
    Slice apply(TextKernels views, Slice text, Vector[] arguments, int row);
  }

  private TextKernels() {}

  static void register(Registry registry) {
    registerMeasures(registry);
    registerParts(registry);
    registry.add("textcat", _ -> toBytes(new TextKernels()::concatenate));
    registry.add("replace_text", site -> bytewise(site, toBytes(new TextKernels()::replace)));
    registry.add("text_reverse", _ -> toBytes(new TextKernels()::reverse));
    registry.add("lpad sql:lpad", _ -> pad(true));
    registry.add("rpad sql:rpad", _ -> pad(false));
    registry.add("bpchar", _ -> toBytes(new TextKernels()::fitPadded));
    registry.add("upper", site -> site.hasAsciiCase() ? changeCase('a') : null);
    registry.add("lower", site -> site.hasAsciiCase() ? changeCase('A') : null);
    registry.add("md5_text md5_bytea", _ -> md5());
    registry.add("name_text", _ -> (in, count, out) -> out.slice(in[0], 0, count));
    registry.add(
        "booltext",
        _ -> toBytes((in, row, out) -> out.putAscii(in[0].code(row) == 0 ? "false" : "true")));
  }

  private static void registerMeasures(Registry registry) {
    registry.add("textlen", _ -> length(false));
    registry.add("bpcharlen", _ -> length(true));
    registry.add(
        "textoctetlen bpcharoctetlen byteaoctetlen",
        _ -> toWord((in, row) -> in[0].heap().length(in[0].code(row))));
    registry.add("textpos", site -> bytewise(site, toWord(new TextKernels()::position)));
    registry.add("text_starts_with", site -> bytewise(site, toWord(new TextKernels()::startsWith)));
  }

  private static void registerParts(Registry registry) {
    registry.add(
        "text_substr",
        _ -> part((_, s, in, row) -> substring(s, in[1].code(row), in[2].code(row))));
    registry.add("text_substr_no_len", _ -> part((_, s, in, row) -> s.skip(in[1].code(row) - 1L)));
    registry.add("text_left", _ -> part((_, s, in, row) -> left(s, in[1].code(row))));
    registry.add("text_right", _ -> part((_, s, in, row) -> right(s, in[1].code(row))));
    registry.add("ltrim1", _ -> part((_, s, _, _) -> s.trimSpacesLeft()));
    registry.add("rtrim1", _ -> trimSpacesRight());
    registry.add("btrim1", _ -> part((_, s, _, _) -> s.trimSpacesLeft().trimSpacesRight()));
    registry.add("ltrim", _ -> part((v, s, in, row) -> s.trimLeft(v.second.of(in[1], row))));
    registry.add("rtrim", _ -> part((v, s, in, row) -> s.trimRight(v.second.of(in[1], row))));
    registry.add(
        "btrim",
        _ -> part((v, s, in, row) -> s.trimLeft(v.second.of(in[1], row)).trimRight(v.second)));
    registry.add("split_part", site -> bytewise(site, part(TextKernels::splitPart)));
    registry.add("varchar", _ -> part((_, s, in, row) -> fit(s, in, row)));
  }

  private static @Nullable Kernel bytewise(Site site, Kernel kernel) {
    return site.isDeterministic() ? kernel : null;
  }

  private static Kernel part(Narrowing function) {
    var views = new TextKernels();
    return (in, count, out) -> {
      Heap heap = out.writableHeap();
      long[] codes = out.words();
      for (int row = 0; row < count; row++) {
        codes[row] = function.apply(views, views.text.of(in[0], row), in, row).addTo(heap);
      }
    };
  }

  /**
   * Also the cast from {@code char(n)}, whose values often fill it and can then stay where they
   * are.
   */
  private static Kernel trimSpacesRight() {
    Kernel trim = part((_, s, _, _) -> s.trimSpacesRight());
    return (in, count, out) -> {
      Heap heap = in[0].heap();
      int row = 0;
      while (row < count && heap.bytes()[Math.max(0, heap.end(in[0].code(row)) - 1)] != ' ') {
        row++;
      }
      if (row == count) {
        out.slice(in[0], 0, count);
      } else {
        trim.apply(in, count, out);
      }
    };
  }

  private static Kernel length(boolean padded) {
    var text = new Slice();
    return toWord((in, row) -> {
      text.of(in[0], row);
      return (padded ? text.trimSpacesRight() : text).characterCount();
    });
  }

  private static Slice substring(Slice text, long first, long length) {
    if (length < 0) {
      throw new SqlError(SqlState.SUBSTRING_ERROR, "negative substring length not allowed");
    }
    return text.skip(first - 1).limit(first + length - Math.max(first, 1));
  }

  private static Slice left(Slice text, long count) {
    return text.limit(count < 0 ? text.characterCount() + count : count);
  }

  private static Slice right(Slice text, long count) {
    Declined.unless(count != Integer.MIN_VALUE);
    return text.skip(count < 0 ? -count : text.characterCount() - count);
  }

  private Slice splitPart(Slice whole, Vector[] in, int row) {
    Slice separator = second.of(in[1], row);
    long field = in[2].words()[row];
    Declined.unless(field != 0);
    if (separator.byteCount() == 0) {
      return Math.abs(field) == 1 ? whole : whole.limit(0);
    }
    if (field < 0) {
      field += countFields(whole, separator) + 1;
    }
    int next = whole.indexOf(separator, whole.start);
    for (; field > 1 && next >= 0; field--) {
      whole.start = next + separator.byteCount();
      next = whole.indexOf(separator, whole.start);
    }
    whole.end = field != 1 ? whole.start : next >= 0 ? next : whole.end;
    return whole;
  }

  private static int countFields(Slice whole, Slice separator) {
    int fields = 1;
    for (int at = whole.indexOf(separator, whole.start); at >= 0; fields++) {
      at = whole.indexOf(separator, at + separator.byteCount());
    }
    return fields;
  }

  /** The cast to {@code varchar(n)}: only an explicit one may cut off more than spaces. */
  private static Slice fit(Slice text, Vector[] in, int row) {
    long length = in[1].words()[row] - LENGTH_HEADER;
    if (length < 0) {
      return text;
    }
    int end = text.end;
    text.limit(length);
    Declined.unless(text.end == end || in[2].code(row) != 0);
    return text;
  }

  private void fitPadded(Vector[] in, int row, ValueBuffer out) {
    long length = in[1].words()[row] - LENGTH_HEADER;
    Declined.unless(length <= MAX_PADDED_LENGTH);
    fit(text.of(in[0], row), in, row).writeTo(out);
    out.repeat(' ', (int) Math.max(0, length - text.characterCount()));
  }

  private long position(Vector[] in, int row) {
    int at = text.of(in[0], row).indexOf(second.of(in[1], row), text.start);
    return at < 0 ? 0 : Utf8.length(text.bytes, text.start, at) + 1L;
  }

  private long startsWith(Vector[] in, int row) {
    return word(text.of(in[0], row).startsWith(second.of(in[1], row)));
  }

  private void concatenate(Vector[] in, int row, ValueBuffer out) {
    text.of(in[0], row).writeTo(out);
    text.of(in[1], row).writeTo(out);
  }

  private void replace(Vector[] in, int row, ValueBuffer out) {
    text.of(in[0], row);
    Slice old = second.of(in[1], row);
    int at = old.byteCount() == 0 ? -1 : text.indexOf(old, text.start);
    for (; at >= 0; at = text.indexOf(old, text.start)) {
      out.put(text.bytes, text.start, at);
      third.of(in[2], row).writeTo(out);
      text.start = at + old.byteCount();
    }
    text.writeTo(out);
  }

  private void reverse(Vector[] in, int row, ValueBuffer out) {
    for (text.of(in[0], row); text.byteCount() > 0; ) {
      int last = Utf8.previous(text.bytes, text.start, text.end);
      out.put(text.bytes, last, text.end);
      text.end = last;
    }
  }

  private static Kernel pad(boolean before) {
    var views = new TextKernels();
    return toBytes((in, row, out) -> {
      int length = Math.max(0, in[1].code(row));
      Declined.unless(length <= MAX_PADDED_LENGTH);
      Slice kept = views.text.of(in[0], row).limit(length);
      if (!before) {
        kept.writeTo(out);
      }
      views.fill(length - kept.characterCount(), in, row, out);
      if (before) {
        kept.writeTo(out);
      }
    });
  }

  private void fill(int characters, Vector[] in, int row, ValueBuffer out) {
    if (in.length == 2) {
      out.repeat(' ', characters);
      return;
    }
    int each = second.of(in[2], row).characterCount();
    for (int left = characters; left > 0 && each > 0; left -= each) {
      second.limit(left).writeTo(out);
    }
  }

  /** Flips the case of the 26 letters from that one on. */
  static Kernel changeCase(char first) {
    var text = new Slice();
    return toBytes((in, row, out) -> {
      text.of(in[0], row).writeTo(out);
      byte[] bytes = out.array();
      for (int at = 0; at < out.length(); at++) {
        boolean flips = bytes[at] >= first && bytes[at] < first + 26;
        bytes[at] = (byte) (bytes[at] ^ (flips ? 0x20 : 0));
      }
    });
  }

  private static Kernel md5() {
    MessageDigest digest;
    try {
      digest = MessageDigest.getInstance("MD5");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
    var text = new Slice();
    return toBytes((in, row, out) -> {
      text.of(in[0], row);
      digest.update(text.bytes, text.start, text.byteCount());
      byte[] hash = digest.digest();
      out.putHex(hash, 0, hash.length);
    });
  }
}
