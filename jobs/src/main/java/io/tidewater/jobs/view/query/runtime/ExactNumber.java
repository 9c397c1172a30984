package io.tidewater.jobs.view.query.runtime;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;

/** A sum of doubles, with every binary digit. Equal sums have equal digits and exponents. */
record ExactNumber(BigInteger digits, int exponent) {
  static final ExactNumber ZERO = new ExactNumber(BigInteger.ZERO, 0);
  private static final int FRACTION_BITS = 52;

  ExactNumber {
    int zeros = digits.getLowestSetBit();
    exponent = zeros < 0 ? 0 : exponent + zeros;
    digits = digits.shiftRight(Math.max(zeros, 0));
  }

  static ExactNumber of(double finite) {
    int exponent = Math.getExponent(finite) - FRACTION_BITS;
    return new ExactNumber(BigInteger.valueOf((long) Math.scalb(finite, -exponent)), exponent);
  }

  static ExactNumber of(byte[] bytes) {
    return new ExactNumber(
        new BigInteger(bytes, Integer.BYTES, bytes.length - Integer.BYTES),
        ByteBuffer.wrap(bytes).getInt());
  }

  byte[] toBytes() {
    byte[] bytes = digits.toByteArray();
    return ByteBuffer.allocate(Integer.BYTES + bytes.length).putInt(exponent).put(bytes).array();
  }

  ExactNumber plus(ExactNumber other) {
    int lowest = Math.min(exponent, other.exponent);
    return new ExactNumber(
        digits.shiftLeft(exponent - lowest).add(other.digits.shiftLeft(other.exponent - lowest)),
        lowest);
  }

  ExactNumber times(ExactNumber other) {
    return new ExactNumber(digits.multiply(other.digits), exponent + other.exponent);
  }

  ExactNumber times(long factor) {
    return new ExactNumber(digits.multiply(BigInteger.valueOf(factor)), exponent);
  }

  BigDecimal toDecimal() {
    return exponent >= 0
        ? new BigDecimal(digits.shiftLeft(exponent))
        : new BigDecimal(digits.multiply(BigInteger.valueOf(5).pow(-exponent)), -exponent);
  }
}
