package io.tidewater.benchmarks.events;

import static org.apache.iceberg.types.Types.NestedField.optional;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * Three revisions of each order, or a multiple of that. All orders get one before any gets its
 * next, each time in another sequence, so no buffer can merge them.
 */
public final class Orders implements Events {
  static final int REVISIONS = 3;
  private static final Schema COLUMNS =
      new Schema(
          optional(1, "order_id", Types.StringType.get()),
              optional(2, "revision", Types.LongType.get()),
          optional(3, "customer_id", Types.LongType.get()),
              optional(4, "status", Types.StringType.get()),
          optional(5, "city", Types.StringType.get()), optional(6, "sku", Types.StringType.get()),
          optional(7, "quantity", Types.IntegerType.get()),
              optional(8, "amount", Types.DecimalType.of(12, 2)),
          optional(9, "created_at", Types.TimestampType.withZone()),
              optional(10, "updated_at", Types.TimestampType.withZone()));
  private static final List<String> STATUSES = List.of("received", "confirmed", "delivered");

  /** Primes above any number of keys, so that multiplying by one shuffles them. */
  private static final long[] STRIDES = {1_000_000_007, 1_618_033_999, 2_718_281_831L};

  private static final int MILLIS_APART = 30;

  /** How events are out of order. */
  public enum Disorder {
    NONE,
    /** One in twenty comes after the next revision of its order, and far behind the watermark. */
    OVERTAKEN,
    /** One in twenty is up to ten seconds behind, which the watermark allows. */
    DELAYED
  }

  private final int keys;
  private final int revisions;
  private final int days;
  private final Disorder disorder;
  private final long[] inverses;

  /** The orders' {@code created_at} is spread evenly over that many days. */
  public Orders(int keys, int days, Disorder disorder) {
    this(keys, REVISIONS, days, disorder);
  }

  public Orders(int keys, int revisions, int days, Disorder disorder) {
    this.keys = keys;
    this.revisions = revisions;
    this.days = days;
    this.disorder = disorder;
    this.inverses =
        Arrays.stream(STRIDES)
            .map(
                stride ->
                    BigInteger.valueOf(stride).modInverse(BigInteger.valueOf(keys)).longValue())
            .toArray();
  }

  @Override
  public String topic() {
    return "orders-" + keys + "-" + revisions + "-" + days + "-" + disorder.name().charAt(0);
  }

  @Override
  public int count() {
    return revisions * keys;
  }

  @Override
  public Schema columns() {
    return COLUMNS;
  }

  @Override
  public int keys() {
    return keys;
  }

  @Override
  public int keyOf(int event) {
    return (int) (event % keys * STRIDES[event / keys % REVISIONS] % keys);
  }

  @Override
  public long versionOf(int event) {
    int round = event / keys;
    int swap = swappedRound(event);
    return 1L + (round == swap ? round + 1 : round == swap + 1 ? swap : round);
  }

  @Override
  public List<Object> row(int event) {
    return row(keyOf(event), versionOf(event), updatedAt(event));
  }

  /** The key's event in a round, counted from 0. */
  int eventOf(int key, int round) {
    return round * keys + (int) (key * inverses[round % REVISIONS] % keys);
  }

  private List<Object> row(int key, long revision, long updatedAt) {
    return List.of(
        Values.uuid(key),
        revision,
        10_000_000L + Values.pick(5_000_000, key, 1),
        STATUSES.get((int) (revision - 1) % REVISIONS),
        "Riverside " + Values.pick(1000, key, 2),
        "SKU-" + (10_000_000 + Values.pick(50_000, key, 3)),
        1 + Values.pick(9, key, 10 + revision),
        BigDecimal.valueOf(Values.pick(100_000, key, 20 + revision), 2),
        Values.time(-1000L * (1 + Values.pick(days * 86_400, key, 4))),
        Values.time(updatedAt));
  }

  private long updatedAt(int event) {
    int key = keyOf(event);
    int swap = swappedRound(event);
    if (event / keys == swap + 1) {
      return (long) eventOf(key, swap) * MILLIS_APART - 1;
    }
    boolean isDelayed = disorder == Disorder.DELAYED && Values.pick(20, event, 6) == 0;
    return (long) event * MILLIS_APART - (isDelayed ? Values.pick(10_000, event, 7) : 0);
  }

  /**
   * Of the event's three rounds, the one whose revision changes places with the next one's. For 85%
   * of keys there is none.
   */
  private int swappedRound(int event) {
    int first = event / keys / REVISIONS * REVISIONS;
    int lot = disorder == Disorder.OVERTAKEN ? Values.pick(40, keyOf(event), 1000L + first) : 39;
    return first + (lot < 6 ? lot % 2 : REVISIONS);
  }
}
