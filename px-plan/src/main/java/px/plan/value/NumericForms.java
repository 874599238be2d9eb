package px.plan.value;

import static px.plan.value.ValueBuffer.shortAt;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/**
 * The text and binary forms of {@code numeric}. The binary form is four 16-bit fields (count of
 * groups, weight of the first, sign, display scale) and then groups of four decimal digits.
 */
public final class NumericForms {
  /** What {@link #readUnscaled} returns for a value that needs {@link #read}. */
  public static final long WIDE = Long.MIN_VALUE;

  private static final int HEADER = 8;
  private static final int NEGATIVE = 0x4000;
  private static final int NAN = 0xC000;
  private static final int INFINITY = 0xD000;
  private static final int MINUS_INFINITY = 0xF000;

  private NumericForms() {}

  public static void writeText(long unscaled, int scale, ValueBuffer out) {
    if (scale == 0) {
      out.putDecimal(unscaled);
    } else if (scale > Digits.MAX_POWER || unscaled == Long.MIN_VALUE) {
      writeText(Numeric.of(unscaled, scale), out);
    } else {
      if (unscaled < 0) {
        out.put('-');
      }
      long magnitude = Math.abs(unscaled);
      // Money is the common case, and a constant divisor is a multiplication.
      long whole = scale == 2 ? magnitude / 100 : magnitude / Digits.powerOfTen(scale);
      out.putDecimal(whole);
      out.put('.');
      out.putDigits(magnitude - whole * Digits.powerOfTen(scale), scale);
    }
  }

  public static void writeText(Numeric value, ValueBuffer out) {
    out.putAscii(value.toString());
  }

  public static void writeBinary(long unscaled, int scale, ValueBuffer out) {
    int padding = -scale & 3;
    long magnitude = Math.abs(unscaled);
    if (magnitude < 0 || magnitude >= Digits.powerOfTen(Digits.MAX_POWER - padding)) {
      writeBinary(Numeric.of(unscaled, scale), out);
      return;
    }
    if (magnitude == 0) {
      writeHeader(0, 0, 0, scale, out);
      return;
    }
    magnitude *= Digits.powerOfTen(padding);
    int groups = (Digits.digitCount(magnitude) + 3) / 4;
    int weight = groups - 1 - (scale + padding) / 4;
    for (; magnitude % 10000 == 0; magnitude /= 10000) {
      groups--;
    }
    writeHeader(groups, weight, unscaled < 0 ? NEGATIVE : 0, scale, out);
    int start = out.extend(2 * groups);
    byte[] bytes = out.array();
    for (int at = start + 2 * groups - 2; at >= start; at -= 2, magnitude /= 10000) {
      int group = (int) (magnitude % 10000);
      bytes[at] = (byte) (group >> 8);
      bytes[at + 1] = (byte) group;
    }
  }

  public static void writeBinary(Numeric number, ValueBuffer out) {
    // The infinities' scale is an accident of how PostgreSQL packs them.
    switch (number.form()) {
      case NAN -> writeHeader(0, 0, NAN, 0, out);
      case INFINITY -> writeHeader(0, 0, INFINITY, 32, out);
      case MINUS_INFINITY -> writeHeader(0, 0, MINUS_INFINITY, 32, out);
      default -> writeFinite(number.value(), out);
    }
  }

  private static void writeFinite(BigDecimal value, ValueBuffer out) {
    int scale = value.scale();
    if (value.signum() == 0) {
      writeHeader(0, 0, 0, scale, out);
      return;
    }
    String digits = value.unscaledValue().abs() + "0".repeat(-scale & 3);
    digits = "0".repeat(-digits.length() & 3) + digits;
    int groups = digits.length() / 4;
    int weight = groups - 1 - Math.ceilDiv(scale, 4);
    while (digits.startsWith("0000", 4 * groups - 4)) {
      groups--;
    }
    writeHeader(groups, weight, value.signum() < 0 ? NEGATIVE : 0, scale, out);
    for (int i = 0; i < groups; i++) {
      out.putShort(Integer.parseInt(digits, 4 * i, 4 * i + 4, 10));
    }
  }

  private static void writeHeader(int groups, int weight, int sign, int scale, ValueBuffer out) {
    out.putLong((long) groups << 48 | (weight & 0xffffL) << 32 | (long) sign << 16 | scale);
  }

  public static int readScale(byte[] bytes, int offset) {
    return shortAt(bytes, offset + 6) & Numeric.MAX_SCALE;
  }

  /** A value that PostgreSQL sent, times ten to its display scale, or {@link #WIDE}. */
  public static long readUnscaled(byte[] bytes, int offset) {
    long header = ValueBuffer.longAt(bytes, offset);
    int groups = (int) (header >>> 48);
    int weight = (short) (header >> 32);
    int sign = (int) (header >> 16) & 0xffff;
    int scale = (int) header & Numeric.MAX_SCALE;
    if (sign > NEGATIVE) {
      return WIDE;
    }
    if (groups == 0) {
      return 0;
    }
    int at = offset + HEADER;
    int lastAt = at + 2 * groups - 2;
    if (4 * weight + scale > 14
        && 4 * weight + scale + Digits.digitCount(shortAt(bytes, at)) > Digits.MAX_POWER) {
      return WIDE;
    }
    long value = 0;
    for (; at < lastAt; at += 2) {
      value = value * 10000 + shortAt(bytes, at);
    }
    int last = shortAt(bytes, lastAt);
    int shift = 4 * (weight - groups + 1) + scale;
    value =
        switch (shift) {
          case -3 -> value * 10 + last / 1000;
          case -2 -> value * 100 + last / 100;
          case -1 -> value * 1000 + last / 10;
          default -> (value * 10000 + last) * Digits.powerOfTen(shift);
        };
    return sign == 0 ? value : -value;
  }

  public static Numeric read(byte[] bytes, int offset) {
    int sign = shortAt(bytes, offset + 4) & 0xffff;
    if (sign > NEGATIVE) {
      return sign == NAN
          ? Numeric.NAN
          : sign == INFINITY ? Numeric.INFINITY : Numeric.MINUS_INFINITY;
    }
    int groups = shortAt(bytes, offset) & 0xffff;
    ValueBuffer digits = new ValueBuffer();
    digits.putAscii(sign == 0 ? "0" : "-0");
    for (int i = 0; i < groups; i++) {
      digits.putDigits(shortAt(bytes, offset + HEADER + 2 * i), 4);
    }
    int scale = 4 * (groups - 1 - shortAt(bytes, offset + 2));
    BigDecimal value = new BigDecimal(new BigInteger(digits.toString()), scale);
    return Numeric.of(value.setScale(readScale(bytes, offset), RoundingMode.DOWN));
  }
}
