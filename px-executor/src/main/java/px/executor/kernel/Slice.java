package px.executor.kernel;

import java.util.Arrays;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.plan.value.ValueBuffer;

/** A reusable view of part of a string in a heap, which functions narrow. */
final class Slice {
  byte[] bytes = new byte[0];
  int start;
  int end;

  /** Becomes the whole of a row's value. */
  Slice of(Vector vector, int row) {
    Heap heap = vector.heap();
    int code = vector.code(row);
    bytes = heap.bytes();
    start = heap.start(code);
    end = heap.end(code);
    return this;
  }

  int byteCount() {
    return end - start;
  }

  int characterCount() {
    return Utf8.length(bytes, start, end);
  }

  /** Drops the first characters. */
  Slice skip(long characters) {
    start = Utf8.skip(bytes, start, end, characters);
    return this;
  }

  /** Keeps the first characters. */
  Slice limit(long characters) {
    if (characters < byteCount()) {
      end = Utf8.skip(bytes, start, end, characters);
    }
    return this;
  }

  Slice trimSpacesLeft() {
    while (start < end && bytes[start] == ' ') {
      start++;
    }
    return this;
  }

  Slice trimSpacesRight() {
    while (end > start && bytes[end - 1] == ' ') {
      end--;
    }
    return this;
  }

  Slice trimLeft(Slice characters) {
    while (start < end && characters.contains(bytes, start, Utf8.next(bytes, start, end))) {
      skip(1);
    }
    return this;
  }

  Slice trimRight(Slice characters) {
    while (end > start && characters.contains(bytes, Utf8.previous(bytes, start, end), end)) {
      end = Utf8.previous(bytes, start, end);
    }
    return this;
  }

  private boolean contains(byte[] needle, int from, int to) {
    return Utf8.indexOf(bytes, start, end, needle, from, to) >= 0;
  }

  /** Where in the array the needle first occurs at or after a position, or -1. */
  int indexOf(Slice needle, int from) {
    return Utf8.indexOf(bytes, from, end, needle.bytes, needle.start, needle.end);
  }

  boolean startsWith(Slice prefix) {
    int to = start + prefix.byteCount();
    return to <= end && Arrays.equals(bytes, start, to, prefix.bytes, prefix.start, prefix.end);
  }

  /** Returns its code. */
  int addTo(Heap heap) {
    int at = heap.reserve(byteCount());
    Utf8.copy(bytes, start, end, heap.bytes(), at);
    return heap.commit(at + byteCount());
  }

  void writeTo(ValueBuffer out) {
    out.put(bytes, start, end);
  }
}
