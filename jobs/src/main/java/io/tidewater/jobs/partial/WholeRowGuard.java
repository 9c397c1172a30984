package io.tidewater.jobs.partial;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.UpsertKind;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.sinks.SourceRule;
import io.tidewater.streams.internal.fields.SameFieldsRule;
import java.util.Optional;

/** Makes the {@link SameFieldsRule} of a pipeline. */
public final class WholeRowGuard {
  private WholeRowGuard() {}

  /** Empty unless it is an upsert of several topics, whose file does not say what is meant. */
  public static Optional<SourceRule> of(Pipeline pipeline, RowColumns rows, TableAccess table) {
    if (!pipeline.target().kind().equals(new UpsertKind(UpsertKind.Updates.UNSTATED))
        || pipeline.source().topics().size() < 2
        || rows.shape().changeLog() != null) {
      return Optional.empty();
    }
    return Optional.of(of(pipeline, rows, table, SameFieldsRule.Neighbours.in(pipeline.kafka())));
  }

  static SourceRule of(
      Pipeline pipeline, RowColumns rows, TableAccess table, SameFieldsRule.Neighbours neighbours) {
    return new SameFieldsRule(
        pipeline.source().topics(),
        neighbours,
        FieldSampler.of(pipeline, rows, table),
        rows.shape().computation().where() != null,
        "Set upsert.partial: true, so that a field which a record lacks leaves its column alone. If replacing the row is meant, set upsert.partial: false.");
  }
}
