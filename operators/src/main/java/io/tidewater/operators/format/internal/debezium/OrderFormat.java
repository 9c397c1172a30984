package io.tidewater.operators.format.internal.debezium;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.format.internal.debezium.LogGeneration.Highest;
import io.tidewater.operators.format.internal.debezium.LogGeneration.Reach;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;

/**
 * The stored form of a {@link PartitionOrder}: fields between commas, with a count before each
 * list. The highest position comes first, so that the greatest text is that of the foremost
 * partition, and then the format's version. Names are kept only as hashes.
 */
final class OrderFormat {
  private static final String VERSION = "1";

  private OrderFormat() {}

  static String write(PartitionOrder order) {
    StringJoiner out = new StringJoiner(",");
    Integer deletedKey = order.deletedKey();
    out.add(order.highest())
        .add(VERSION)
        .add(number(order.next().epoch()))
        .add(number(order.next().offset()))
        .add(number(order.unseenUpTo()))
        .add(order.hasGap() ? "1" : "")
        .add(deletedKey == null ? "" : number(deletedKey))
        .add(order.tombstones().position())
        .add(Base64.getUrlEncoder().encodeToString(order.tombstones().keys().toByteArray()))
        .add(number(order.logs().size()));
    for (LogOrder log : order.logs()) {
      out.add(number(log.log())).add(log.previous()).add(number(log.generations().size()));
      log.generations().forEach(generation -> write(generation, out));
    }
    return out.toString();
  }

  /**
   * Reads what {@link #write} wrote.
   *
   * @throws IllegalStateException if a later release wrote it
   */
  static PartitionOrder read(String text) {
    if (text.isEmpty()) {
      return PartitionOrder.NONE;
    }
    Iterator<String> in = List.of(text.split(",", -1)).listIterator(1);
    String version = in.next();
    if (version.startsWith("e")) {
      // Another tool wrote the table until now. Its rows show what the next positions must beat.
      return PartitionOrder.NONE;
    } else if (!version.equals(VERSION)) {
      throw new IllegalStateException(
          "The order of a change log is stored in format version %s, and this release reads only %s"
              .formatted(version, VERSION));
    }
    var next = new PartitionOrder.Offset(Integer.parseInt(in.next()), number(in));
    long unseenUpTo = number(in);
    boolean hasGap = !in.next().isEmpty();
    String deletedKey = in.next();
    var tombstones =
        new LoneTombstones(in.next(), BitSet.valueOf(Base64.getUrlDecoder().decode(in.next())));
    List<LogOrder> logs = new ArrayList<>();
    for (long left = number(in); left > 0; left--) {
      logs.add(log(in));
    }
    return new PartitionOrder(
        logs,
        next,
        unseenUpTo,
        hasGap,
        deletedKey.isEmpty() ? null : Integer.valueOf(deletedKey),
        tombstones);
  }

  private static void write(LogGeneration generation, StringJoiner out) {
    out.add(number(generation.number())).add(number(generation.since()));
    for (Highest highest : List.of(generation.change(), generation.snapshot())) {
      out.add(highest.position()).add(number(highest.time()));
    }
    out.add(generation.changeBeforeSnapshot())
        .add(generation.transactionStart())
        .add(number(generation.writers().size()));
    generation.writers().forEach(each -> out.add(number(each.id())).add(number(each.reached())));
  }

  private static LogOrder log(Iterator<String> in) {
    int log = Integer.parseInt(in.next());
    String previous = in.next();
    List<LogGeneration> generations = new ArrayList<>();
    for (long left = number(in); left > 0; left--) {
      generations.add(
          new LogGeneration(
              Integer.parseInt(in.next()),
              number(in),
              new Highest(in.next(), number(in)),
              new Highest(in.next(), number(in)),
              in.next(),
              in.next(),
              writers(in)));
    }
    return new LogOrder(log, generations, previous);
  }

  private static List<Reach> writers(Iterator<String> in) {
    List<Reach> writers = new ArrayList<>();
    for (long left = number(in); left > 0; left--) {
      writers.add(new Reach(Integer.parseInt(in.next()), number(in)));
    }
    return writers;
  }

  private static String number(long value) {
    return value == Decoded.NO_EVENT_TIME ? "" : Long.toString(value);
  }

  private static long number(Iterator<String> in) {
    String text = in.next();
    return text.isEmpty() ? Decoded.NO_EVENT_TIME : Long.parseLong(text);
  }
}
