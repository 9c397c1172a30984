package io.tidewater.jobs.decoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.progress.Counts;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/**
 * How the columns are read under which a record's row is looked for: the key, or without one those
 * that partition the table. Jobs note a fingerprint of that, since a row that was written under
 * another reading may be elsewhere.
 */
public final class RowAddress {
  private static final String NOTE = "address";

  /** In place of a fingerprint, once rows have been written under more than one. */
  private static final String SEVERAL = "several";

  private final JobsProgress jobs;
  private final boolean isKeyed;
  private final String fingerprint;

  /** For the table that takes the decoded rows. */
  public RowAddress(RowColumns rows, Table table) {
    RowShape shape = rows.shape();
    this.jobs = JobsProgress.of(table, table);
    this.isKeyed = !shape.key().isEmpty();
    Set<String> names = new HashSet<>(shape.key());
    if (shape.keepsEveryChange()) {
      names.add(shape.eventTime());
    } else if (!isKeyed) {
      table.spec().fields().stream()
          .flatMap(field -> Stream.ofNullable(rows.schema().asStruct().field(field.sourceId())))
          .map(NestedField::name)
          .forEach(names::add);
    }
    Computation computation = shape.computation();
    Set<String> needed = computation.withInputs(names);
    String formulas =
        computation.formulas().stream()
            .filter(formula -> needed.contains(formula.name()))
            .map(formula -> formula.name() + "=" + formula.text())
            .sorted()
            .collect(Collectors.joining());
    String readings =
        formulas
            + shape.columnsAndUnstored().stream()
                .filter(column -> needed.contains(column.name()))
                .sorted(Comparator.comparing(Column::name))
                .map(RowAddress::readingOf)
                .toList()
                .toString();
    this.fingerprint =
        Long.toUnsignedString(
            UUID.nameUUIDFromBytes(readings.getBytes(UTF_8)).getLeastSignificantBits(),
            Character.MAX_RADIX);
  }

  /** Whether a row without a key may be in another partition than its record gives it now. */
  public boolean mayBeInAnyPartition() {
    // The replay job of release 0.1.0 left no note.
    return !isKeyed
        && (Stream.of(jobs.live(), jobs.repair(), jobs.replay()).anyMatch(this::differs)
            || (hasReplayedRows() && !jobs.replay().notes().containsKey(NOTE)));
  }

  /** Refuses a replay that would write the rows of an earlier one again, under other keys. */
  public void requireSameKeys() {
    if (isKeyed && hasReplayedRows() && differs(jobs.replay())) {
      throw new TableConflictException(
          "Nothing was replayed: the file reads a column of the key in another way than the last replay did, so the rows of that replay could be added again under other keys. Roll back to before it. If their keys come out as they did, give --force.");
    }
  }

  /** What the live job and repair note when they start. */
  public Map<String, String> notes() {
    return isKeyed ? Map.of() : notesOfReplay();
  }

  /** What replay notes. */
  public Map<String, String> notesOfReplay() {
    return Map.of(NOTE, mayBeInAnyPartition() ? SEVERAL : fingerprint);
  }

  private boolean differs(Progress job) {
    return !job.notes().getOrDefault(NOTE, fingerprint).equals(fingerprint);
  }

  private boolean hasReplayedRows() {
    return jobs.replay().counts().entrySet().stream()
        .anyMatch(count -> count.getKey().endsWith("." + Counts.ACCEPTED) && count.getValue() > 0);
  }

  /** Neither a wider type nor a check changes a value. */
  private static String readingOf(Column column) {
    var options = column.options();
    return Arrays.asList(
            column.name(),
            column.from(),
            options.format(),
            options.unit(),
            options.zone(),
            options.tokenized())
        .toString();
  }
}
