package io.tidewater.operators.decode;

/** How much a decoder takes. Past these, a record is a dead letter. */
public final class RecordLimits {

  /** The size of a Kafka value or key. */
  public static final int RECORD_BYTES = 64 << 20;

  /** The size of a row's key and order-by values together, which the sink holds in its index. */
  public static final int KEY_AND_VERSION_BYTES = 64 << 10;

  /** Levels of nested values, counting the record itself. */
  public static final int DEPTH = 500;

  /** The digits of a number. Exact arithmetic takes more than linear time. */
  public static final int NUMBER_LENGTH = 1000;

  /** The names, scalars and brackets in a record. Each can take fifty times its size in a row. */
  public static final int TOKENS = 5_000_000;

  /** The rows in one record. */
  public static final int ROWS = 100_000;

  /** The size of a field's name or a map's key. */
  public static final int NAME_BYTES = 50_000;

  /** The encoded size of a variant, with its names. Flink holds no larger one. */
  public static final int VARIANT_BYTES = 16 << 20;

  private RecordLimits() {}

  /** Refuses a Kafka value or key of more than {@link #RECORD_BYTES}. */
  public static void requireRecordSize(byte[] bytes) throws BadValueException {
    requireRecordSize(bytes.length);
  }

  /** Refuses a size of more than {@link #RECORD_BYTES}. */
  public static void requireRecordSize(int bytes) throws BadValueException {
    if (bytes > RECORD_BYTES) {
      throw new BadValueException(
          "its size is " + bytes + " bytes; the limit is " + (RECORD_BYTES >> 20) + " MiB");
    }
  }
}
