package px.executor.vector;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import px.plan.value.Digits;

/** A signed integer of two words, changed in place so that a loop over rows allocates nothing. */
public final class Int128 {
  /** Below this in the high word, the sum of two numbers cannot overflow. */
  private static final long HIGH_LIMIT = 1L << 61;

  private long high;
  private long low;

  public long high() {
    return high;
  }

  public long low() {
    return low;
  }

  public void set(long highWord, long lowWord) {
    high = highWord;
    low = lowWord;
  }

  public void add(long highWord, long lowWord) {
    long sum = low + lowWord;
    high += highWord + (((low & lowWord) | ((low | lowWord) & ~sum)) >>> 63);
    low = sum;
  }

  public void negate() {
    set(~high, ~low);
    add(0, 1);
  }

  /**
   * Multiplies by ten to that power, unless the result might leave no room for an addition, in
   * which case the number is unchanged.
   */
  public boolean tryShift(int digits) {
    long magnitude = high ^ (high >> 63);
    if (digits > Digits.MAX_POWER || magnitude >= HIGH_LIMIT) {
      return false;
    }
    long factor = Digits.powerOfTen(digits);
    if (Math.multiplyHigh(magnitude + 1, factor) != 0
        || Long.compareUnsigned((magnitude + 1) * factor, HIGH_LIMIT) > 0) {
      return false;
    }
    set(high * factor + Math.unsignedMultiplyHigh(low, factor), low * factor);
    return true;
  }

  public BigDecimal toBigDecimal(int scale) {
    byte[] bytes = ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array();
    return new BigDecimal(new BigInteger(bytes), scale);
  }
}
