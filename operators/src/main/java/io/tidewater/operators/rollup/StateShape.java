package io.tidewater.operators.rollup;

import static java.util.stream.Collectors.joining;

import io.tidewater.operators.decode.ColumnType;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Describes a rollup in a text that is equal for two rollups exactly when one can restore the
 * other's state. Savepoints hold the text, so its form must not change.
 */
public final class StateShape {
  private StateShape() {}

  /** The text for this rollup. */
  public static String of(Rollup rollup) {
    String windows =
        rollup.windows() instanceof Windows.Fixed fixed
            ? "window %s every %s in %s; allowed-lateness %s"
                .formatted(
                    fixed.size(),
                    fixed.every(),
                    fixed.zone() == null ? "UTC" : fixed.zone().getId(),
                    rollup.allowedLateness())
            : "session " + ((Windows.Sessions) rollup.windows()).gap();
    return "event-time %s; %s; group-by %s; aggregates %s; dedupe-by %s"
        .formatted(
            rollup.eventTime(),
            windows,
            columns(rollup, rollup.groupBy().stream()),
            rollup.aggregatesAsStored().stream()
                .map(each -> word(each.kind()) + columns(rollup, Stream.ofNullable(each.column())))
                .collect(joining(", ")),
            columns(rollup, rollup.dedupeBy().stream().sorted()));
  }

  private static String columns(Rollup rollup, Stream<String> names) {
    return names
        .map(name -> name + " " + typeOf(rollup.typeOf(name)))
        .collect(joining(", ", "(", ")"));
  }

  /** Values are packed in the form of their type, so even a wider one makes other bytes. */
  private static String typeOf(ColumnType type) {
    if (type instanceof ColumnType.Decimal decimal) {
      return "decimal(" + decimal.precision() + "," + decimal.scale() + ")";
    }
    if (type instanceof ColumnType.Fixed fixed) {
      return "fixed[" + fixed.length() + "]";
    }
    return type instanceof ColumnType.Simple simple ? word(simple) : "nested";
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
