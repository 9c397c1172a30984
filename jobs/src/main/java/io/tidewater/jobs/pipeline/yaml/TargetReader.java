package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.HistoryKind;
import io.tidewater.jobs.pipeline.InferredShape;
import io.tidewater.jobs.pipeline.IngestKind;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Pipeline.ColumnOrigin;
import io.tidewater.jobs.pipeline.RollupKind;
import io.tidewater.jobs.pipeline.SourceEnvelope;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.pipeline.TargetKind;
import io.tidewater.jobs.pipeline.UpsertKind;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.columns.ColumnsReader;
import io.tidewater.jobs.pipeline.yaml.columns.PrivacyReader;
import io.tidewater.jobs.pipeline.yaml.formulas.ComputationReader;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Quantities;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.rollup.Rollup;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Reads the options of one target: its kind, columns, table and checks. */
record TargetReader(Options options, Pipeline.Format format) {
  /**
   * What the block of a job says.
   *
   * @param output the columns that {@code table} and {@code publish} may name
   * @param kind takes the name of the table, after which any second table is named
   */
  private record KindBlock(Columns output, BiFunction<TableReader, String, TargetKind> kind) {}

  /** The inferred columns are those of the input's schema, once they are known. */
  Target read(String secret, Connections connections, @Nullable InferredShape inferred) {
    JobBlock job = JobBlock.read(options);
    List<String> keyFields = inferred == null ? List.of() : inferred.keyFields();
    Pipeline.Evolution evolution =
        evolution(inferred != null, new InferredKeyReader(options, format).origin(job, keyFields));
    RowShape.UnknownFields unknownFields = unknownFields(evolution.columns(), job);
    Integer formatVersion =
        options.choice(Option.FORMAT_VERSION, List.of("2", "3")).map(Integer::valueOf).orElse(null);
    PrivacyReader privacy = new PrivacyReader(options);
    Columns columns = Columns.ofInput(format, evolution.columns());
    ColumnsReader columnsReader = new ColumnsReader(options, columns, unknownFields, formatVersion);
    if (inferred != null && evolution.columns() == ColumnOrigin.INFERRED) {
      columnsReader.addInferred(privacy.withoutDropped(inferred.columns()));
    }
    if (evolution.columns() == ColumnOrigin.FILE || options.filled(Option.COLUMNS).isPresent()) {
      columnsReader.addDeclared();
    }
    RowShape.KeyFormat keyFormat = new KeyFormatReader(options, format).read(job, columns);
    columns.readKeysAs(keyFormat);
    RowShape rows =
        new RowsReader(options, columns, format, keyFormat)
            .read(
                job,
                keyFields,
                unknownFields,
                privacy.applyTo(columns, keyFormat, secret, connections));
    rows = new ComputationReader(options, columns).addTo(rows);
    PartialReader partial = new PartialReader(options, columns);
    UpsertKind upsert = new UpsertKind(partial.updates());
    if (job == JobBlock.UPSERT && upsert.updates() == UpsertKind.Updates.PARTIAL) {
      rows = partial.addTo(rows);
    }
    rejectLossOfExtra(job, rows);
    KindBlock block =
        switch (job) {
          case INGEST -> new KindBlock(columns, (tables, name) -> new IngestKind());
          case UPSERT -> new KindBlock(columns, (tables, name) -> upsert);
          case ROLLUP -> rollup(columns, rows);
          case HISTORY -> history(columns, rows);
        };
    TableReader tables = new TableReader(options, block.output);
    Pipeline.Table table = tables.read(formatVersion);
    adviseOnBuckets(rows, table);
    return new Target(
        block.kind.apply(tables, table.name()),
        table,
        rows,
        evolution,
        options
            .stated(Option.TOMBSTONE_RETENTION)
            .flatMap(value -> Quantities.duration(value, 1))
            .orElse(null),
        new PublishReader(options, block.output).read(),
        new WhenReader(options, format).read(rows));
  }

  private KindBlock rollup(Columns columns, RowShape rows) {
    RollupReader reader = new RollupReader(options, columns);
    Rollup spec = reader.read(rows);
    return new KindBlock(
        reader.outputColumns(spec),
        (tables, name) -> new RollupKind(spec, tables.eventsTable(name)));
  }

  private KindBlock history(Columns columns, RowShape rows) {
    HistoryReader reader = new HistoryReader(options, columns);
    List<String> track = reader.track(rows);
    return new KindBlock(
        reader.outputColumns(rows),
        (tables, name) -> new HistoryKind(track, tables.changesTable(name)));
  }

  private Pipeline.Evolution evolution(boolean inferred, ColumnOrigin key) {
    boolean declared = format == Pipeline.Format.JSON || ColumnsReader.listsAll(options);
    return new Pipeline.Evolution(
        declared ? ColumnOrigin.FILE : inferred ? ColumnOrigin.INFERRED : ColumnOrigin.AWAITED,
        options
            .get(Option.MAX_ADDED_COLUMNS)
            .flatMap(value -> Quantities.count(value, Columns.MAX_COLUMNS))
            .orElse(0),
        key);
  }

  private RowShape.UnknownFields unknownFields(ColumnOrigin origin, JobBlock job) {
    if (options.stated(Option.UNKNOWN_FIELDS).isEmpty()) {
      return origin == ColumnOrigin.FILE && !hasSparseUpdates(job)
          ? RowShape.UnknownFields.KEEP
          : RowShape.UnknownFields.ADD;
    }
    return options
        .choice(Option.UNKNOWN_FIELDS, RowShape.UnknownFields.class)
        .orElse(RowShape.UnknownFields.IGNORE);
  }

  /** GoldenGate's updates leave out what they do not change, and would take it out of _extra. */
  private boolean hasSparseUpdates(JobBlock job) {
    return format.envelope() == SourceEnvelope.OGG && job.changesKeys();
  }

  private void rejectLossOfExtra(JobBlock job, RowShape rows) {
    if (hasSparseUpdates(job)
        && !rows.isPartial()
        && rows.unknownFields() == RowShape.UnknownFields.KEEP) {
      options
          .stated(Option.UNKNOWN_FIELDS)
          .orElseThrow()
          .reject(
              "is keep, but an update from GoldenGate would take the fields that it lacks out of _extra",
              job == JobBlock.UPSERT
                  ? "use add, ignore or reject, or set upsert.partial: true"
                  : "use add, ignore or reject");
    }
  }

  private void adviseOnBuckets(RowShape rows, Pipeline.Table table) {
    boolean bucketed =
        table.partitionBy().stream()
            .anyMatch(
                field ->
                    field.transform().startsWith("bucket") && rows.key().contains(field.column()));
    if (!rows.key().isEmpty() && !rows.keepsEveryChange() && !bucketed) {
      options
          .implied(Option.PARTITION_BY, "")
          .advise(
              "the table is not partitioned by a bucket of its key, so each writer reads every key"
                  + " when the job is rescaled and after a compaction",
              "for a large table, add \"bucket(16, <key column>)\" to table.partition-by");
    }
  }
}
