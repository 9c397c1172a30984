package io.tidewater.jobs.audit.rows;

import io.tidewater.jobs.audit.report.TableFindings;
import io.tidewater.jobs.audit.report.TableFindings.Verdict;
import io.tidewater.jobs.audit.scratch.SortedGroups;
import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.RowVersion;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.History;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Judges one key. It gets the key's stored rows and then its records, each oldest first. */
final class KeyCheck implements SortedGroups.Group {
  /**
   * What all keys of a table share.
   *
   * @param changeKind in a history's changes, where a delete is a row, the column that says so
   * @param forgottenBefore a delete that was sent before this may have lost its tombstone
   * @param partial null unless the table has taken partial updates
   * @param truths takes what the row of each key should be, where that is known
   */
  record Context(
      RowKeys keys,
      KafkaCoverage coverage,
      RowComparison comparison,
      TruncatedVersions truncates,
      @Nullable NestedField changeKind,
      boolean isChangeLog,
      boolean isComplete,
      Instant forgottenBefore,
      PartialFold.@Nullable Setting partial,
      TableFindings findings,
      Consumer<RowVersion> truths) {}

  /** All in which two copies of one change may differ. */
  private static final Set<String> PLACES =
      Stream.concat(SystemColumns.KAFKA.stream(), Stream.of(SystemColumns.SOURCE_POSITION))
          .map(Column::name)
          .collect(Collectors.toSet());

  private final Context context;
  private final RowKeys keys;
  private @Nullable TextRow stored;
  private @Nullable UnchangedValues unchanged;
  private @Nullable PartialFold fold;

  /** The record that the stored row says it is from. */
  private @Nullable RowVersion own;

  /** The newest record that has surely reached the table, and still counts there. */
  private @Nullable RowVersion newest;

  private boolean mayBeAbsent;
  private boolean followsErased;

  KeyCheck(Context context) {
    this.context = context;
    this.keys = context.keys;
  }

  @Override
  public void add(byte[] value) {
    RowVersion entry = RowVersion.from(value);
    if (entry.kind() == RowVersion.Kind.STORED) {
      if (stored != null) {
        fault(Verdict.EXTRA, stored);
      }
      stored = entry.cells();
    } else {
      take(
          context.partial != null
              ? folded(entry, context.partial)
              : context.isChangeLog ? completed(entry) : entry);
      // The subject may be among the values that it left out as unchanged.
      followsErased =
          entry.kind() == RowVersion.Kind.ERASED_VERSION
              || (followsErased && !entry.unchanged().isEmpty());
      mayBeAbsent |= followsErased;
    }
  }

  @Override
  public void end() {
    RowVersion wanted = newest != null && newest.kind() == RowVersion.Kind.ROW ? newest : null;
    if (context.changeKind != null
        && newest != null
        && newest.kind() == RowVersion.Kind.ERASED_VERSION
        && (stored == null
            || Arrays.compareUnsigned(keys.version(stored), keys.version(newest.cells())) <= 0)) {
      requireDelete(newest.cells(), context.changeKind);
    } else if (stored == null) {
      if (wanted != null && !mayBeAbsent && !context.truncates.mayRemove(wanted.cells())) {
        fault(Verdict.MISSING, wanted.cells());
        context.truths.accept(wanted);
      }
    } else if (own != null && isStanding(own.cells())) {
      compare(own, stored);
    } else if (own == null
        && context.coverage.excuses(keys.origin(stored))
        && isStanding(stored)
        && (newest == null || !keys.supersedes(newest, stored))) {
      context.findings.count(Verdict.NOT_COVERED);
      context.truths.accept(
          new RowVersion(RowVersion.Kind.STORED, RowVersion.Fate.APPLIED, stored));
    } else if (wanted != null && !context.truncates.removes(wanted.cells())) {
      compare(wanted, stored);
    } else {
      fault(Verdict.EXTRA, stored);
    }
  }

  private void take(RowVersion record) {
    if (record.kind() == RowVersion.Kind.ERASED) {
      // It may have replaced any earlier version, and left nothing to keep an older one out.
      newest = null;
      context.truths.accept(record);
      return;
    }
    boolean isDelete = record.deletes();
    if (!isDelete
        && stored != null
        && Objects.equals(keys.origin(stored), keys.origin(record.cells()))) {
      own = record;
    }
    if (record.fate() == RowVersion.Fate.UNSURE) {
      mayBeAbsent |= isDelete;
    } else if (isDelete && stored != null && mayBeForgotten(record.cells(), stored)) {
      newest = null;
    } else {
      newest = record;
      mayBeAbsent = false;
    }
  }

  /** A history keeps an erased change as a delete of the same version. */
  private void requireDelete(TextRow erased, NestedField kind) {
    if (stored == null) {
      fault(Verdict.MISSING, erased);
    } else if (Arrays.equals(keys.version(stored), keys.version(erased))
        && (History.DELETE.equals(stored.get(kind))
            || History.TOMBSTONE.equals(stored.get(kind)))) {
      context.findings.compared(keys.describe(stored), List.of());
    } else {
      fault(Verdict.EXTRA, stored);
    }
  }

  private RowVersion folded(RowVersion record, PartialFold.Setting setting) {
    if (fold == null) {
      fold = new PartialFold(setting, Objects.requireNonNullElse(stored, new TextRow(Map.of())));
    }
    return new RowVersion(record.kind(), record.fate(), fold.complete(record));
  }

  private RowVersion completed(RowVersion record) {
    if (unchanged == null) {
      unchanged =
          new UnchangedValues(
              keys,
              context.comparison,
              Objects.requireNonNullElse(stored, new TextRow(Map.of())),
              // In a history, the version before may be another row. The intervals are checked for
              // it.
              !context.isComplete || context.changeKind != null);
    }
    return new RowVersion(record.kind(), record.fate(), unchanged.complete(record));
  }

  /** Whether the row may have arrived once the delete's tombstone had expired. */
  private boolean mayBeForgotten(TextRow delete, TextRow row) {
    return keys.sentAt(delete).isBefore(context.forgottenBefore) && keys.cameAfter(row, delete);
  }

  private boolean isStanding(TextRow row) {
    return !context.truncates.removes(row)
        && (newest == null
            || Arrays.compareUnsigned(keys.version(row), keys.version(newest.cells())) >= 0);
  }

  private void compare(RowVersion record, TextRow row) {
    List<TableFindings.Difference> differences = context.comparison.between(record.cells(), row);
    // A position depends on the records before it, and those that the job saw may be gone.
    boolean isSameChange =
        (context.isChangeLog && keys.isKeyed())
            ? differences.stream().allMatch(each -> PLACES.contains(each.column()))
            : differences.stream()
                .allMatch(each -> each.column().equals(SystemColumns.SOURCE_POSITION.name()));
    context.findings.compared(keys.describe(row), isSameChange ? List.of() : differences);
    context.truths.accept(record);
  }

  private void fault(Verdict verdict, TextRow row) {
    context.findings.fault(verdict, keys.describe(row), List.of());
  }
}
