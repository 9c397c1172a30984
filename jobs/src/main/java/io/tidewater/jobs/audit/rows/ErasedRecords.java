package io.tidewater.jobs.audit.rows;

import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.RowVersion;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.upkeep.ErasedSubjects;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;

/** Works out what a record should have done to the table, given the subjects that were erased. */
final class ErasedRecords {
  private record Tests(
      Predicate<RowData> inRow, Predicate<RowData> inIdentity, UnaryOperator<RowData> scrub) {}

  private final ErasedSubjects subjects;
  private final Set<Integer> identity;
  private final boolean remembersDeletes;
  private final IdentityHashMap<Schema, Tests> tests = new IdentityHashMap<>();

  ErasedRecords(ErasedSubjects subjects, Pipeline pipeline, RowKeys keys) {
    this.subjects = subjects;
    this.identity = keys.identityIds();
    this.remembersDeletes = pipeline.target().rows().deletes() != null;
  }

  boolean hasAny() {
    return !subjects.isEmpty();
  }

  boolean isSubjects(Schema schema, RowData row) {
    return hasAny() && testsOf(schema).inRow.test(row);
  }

  /** The kind of a subject's record. */
  RowVersion.Kind kindOf(Schema schema, RowData row) {
    return remembersDeletes && !testsOf(schema).inIdentity.test(row)
        ? RowVersion.Kind.ERASED_VERSION
        : RowVersion.Kind.ERASED;
  }

  /** Whether one of these fields of a subject's record holds the subject. */
  boolean isIn(Set<Integer> fields, Schema schema, RowData row) {
    return subjects.within(fields).in(schema).test(row);
  }

  /** The row, without the fields of {@code _extra} that mention a subject. */
  RowData scrubbed(Schema schema, RowData row) {
    return hasAny() ? testsOf(schema).scrub.apply(row) : row;
  }

  private Tests testsOf(Schema schema) {
    return tests.computeIfAbsent(
        schema,
        columns ->
            new Tests(
                subjects.in(columns),
                subjects.within(identity).in(columns),
                subjects.scrubbing(columns)));
  }
}
