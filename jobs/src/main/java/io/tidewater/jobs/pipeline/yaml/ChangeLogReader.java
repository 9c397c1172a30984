package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.columns.Columns.Reference;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Times;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.SystemColumns;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the options of the formats that are change logs. */
record ChangeLogReader(Options options, Columns columns) {

  /** Null for a format that is no change log. */
  @Nullable ChangeLog read(Pipeline.Format format, JobBlock job, List<Reference> order) {
    ChangeLogOptions.rejectOthers(options, format);
    if (!format.isChangeLog()) {
      return null;
    }
    ChangeLog.Tool tool = format.envelope().tool();
    ChangeLog.Use use =
        switch (job) {
          case UPSERT, HISTORY -> ChangeLog.Use.MIRROR;
          case INGEST -> ChangeLog.Use.ARCHIVE;
          case ROLLUP -> groupsByOp() ? ChangeLog.Use.COUNTED_CHANGES : ChangeLog.Use.EVENTS;
        };
    if (use.isAggregated()
        && columns.declared().stream()
            .anyMatch(SystemColumns.SOURCE_CHANGE.name()::equalsIgnoreCase)) {
      options
          .implied(Option.COLUMNS, "")
          .reject(
              "has _source_change, which a rollup adds to its events",
              "rename the column, and read the field with from: _source_change");
    }
    if (use.isAggregated() && tool != ChangeLog.Tool.DEBEZIUM) {
      options
          .stated(Option.FORMAT)
          .orElseThrow()
          .reject(
              "cannot be rolled up, since a change that is sent again would count twice",
              "keep the rows with job: upsert, and write the totals as a view of that table (job: view)");
    }
    ZoneId zone = options.stated(Option.SOURCE_ZONE).flatMap(Times::zone).orElse(ZoneOffset.UTC);
    return new ChangeLog(use, onTruncate(job, order), restarts(), unavailableValue(), tool, zone);
  }

  private boolean groupsByOp() {
    return options.items(Option.GROUP_BY).stream()
        .anyMatch(
            item ->
                item.content() instanceof Value.Text text
                    && text.text().equals(SystemColumns.SOURCE_OP.name()));
  }

  private ChangeLog.OnTruncate onTruncate(JobBlock job, List<Reference> order) {
    ChangeLog.OnTruncate choice =
        options
            .choice(Option.ON_TRUNCATE, ChangeLog.OnTruncate.class)
            .orElse(ChangeLog.OnTruncate.STOP);
    if (choice == ChangeLog.OnTruncate.APPLY) {
      Value value = options.stated(Option.ON_TRUNCATE).orElseThrow();
      if (!job.changesKeys() || job.keepsEveryChange()) {
        value.reject("can be apply only in an upsert", "use stop or ignore");
      } else if (options.items(Option.TOPICS).size() > 1) {
        value.reject(
            "is apply, but a truncate in one topic would also delete the rows of the others",
            "use stop or ignore, or give each topic a table of its own");
      } else if (!order.stream().map(Reference::name).allMatch(columns::isImplicit)) {
        value.reject(
            "is apply, but a truncate has no value for the columns of upsert.order-by",
            "remove order-by, or name only _source_ and _kafka_ columns in it");
      }
    }
    return choice;
  }

  private List<Instant> restarts() {
    return options.items(Option.LOG_RESTARTS).stream()
        .flatMap(
            item ->
                Times.instant(
                    item, "is not an instant with its zone", Option.LOG_RESTARTS.example())
                    .stream())
        .distinct()
        .sorted()
        .toList();
  }

  private String unavailableValue() {
    Value value = options.get(Option.UNAVAILABLE_VALUE).orElseThrow();
    if (value.isBlank()) {
      value.reject("is empty", "remove it, or copy the connector's unavailable.value.placeholder");
      return "";
    }
    return value.text(Option.UNAVAILABLE_VALUE.example()).orElse("");
  }
}
