package io.tidewater.jobs.backfill;

import static java.util.stream.Collectors.joining;

import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.kinds.KindJobs;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RollupKind;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.progress.BackfilledTimes;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.protobuf.TableNumbers;
import io.tidewater.jobs.rollup.ResultChanges;
import io.tidewater.jobs.rollup.ResultSinks;
import io.tidewater.jobs.rollup.RollupTables;
import io.tidewater.jobs.rollup.WindowGuard;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.table.RecordedTokens;
import io.tidewater.jobs.table.Redefinition;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.jobs.wiring.KafkaJobTopics;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.jobs.wiring.RowsSink;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.progress.Counts;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/**
 * Loads records that Kafka no longer has, beside the pipeline's jobs and through the same sink. It
 * has its own progress, so it moves no watermark, and after a crash the same call goes on.
 */
public final class Backfill {
  /** The help of the option that stands for {@link Repeats#LOAD}. */
  public static final String ALLOW_REPEATS =
      "Load it even if rows have no key, and the table or Kafka has some of its records.";

  /** The help of the option that overrides every refusal. */
  public static final String FORCE =
      "Load it even if that doubles rows, or recomputes windows that have lost events.";

  /** The {@link Counts} of the records that this call took. */
  public record Outcome(Map<String, Long> counts) {
    /** In a sentence. */
    public String text() {
      return Stream.of(Counts.READ, Counts.ACCEPTED, Counts.DEAD, Counts.IGNORED)
          .map(name -> String.format(Locale.ROOT, "%,d %s", counts.getOrDefault(name, 0L), name))
          .collect(joining(", ", "Backfilled: ", "."));
    }
  }

  /**
   * What becomes of a source that shares records with the table or with Kafka, if rows have no key.
   */
  public enum Repeats {
    REFUSE,
    LOAD
  }

  private Backfill() {}

  /**
   * Loads the source, and recomputes the closed windows of a rollup that it touches.
   *
   * @param scratch a directory on local disk
   * @param notes takes lines of progress, and of advice
   * @throws InputException if the source cannot be the pipeline's; nothing is then loaded
   */
  public static Outcome run(
      Pipeline pipeline,
      BackfillSource source,
      Repeats repeats,
      OnHarm onHarm,
      Path scratch,
      Consumer<String> notes)
      throws IOException {
    if (pipeline.target().awaitsColumns()) {
      throw new InputException(
          "The pipeline file has no columns or no key, and its table does not exist yet. Declare them, or let `tidewater run` create it.");
    }
    PreparedTables tables = PreparedTables.prepare(pipeline, Redefinition.REFUSED, scratch);
    try (OpenCatalog catalog = tables.output().openCatalog()) {
      Outcome outcome =
          load(tables, catalog, source, onHarm == OnHarm.GO_AHEAD ? Repeats.LOAD : repeats, notes);
      if (pipeline.target().kind() instanceof RollupKind rollup) {
        recompute(tables, catalog, rollup.spec(), onHarm);
        if (PipelineProgress.read(pipeline, catalog.catalog())
            .staged()
            .backfillAwaitingWindows()
            .isPresent()) {
          notes.accept(
              "Some events are in windows that have not closed. Once they have, `tidewater repair` adds them.");
        }
      }
      if (outcome.counts.getOrDefault(Counts.DEAD, 0L) > 0) {
        notes.accept(
            "Some records are dead letters. `tidewater peek` with `dead` shows why. Fix the pipeline file and backfill again, or correct those records and backfill them.");
      }
      return outcome;
    }
  }

  private static Outcome load(
      PreparedTables tables,
      OpenCatalog catalog,
      BackfillSource source,
      Repeats repeats,
      Consumer<String> notes)
      throws IOException {
    Table table = tables.output().loadFrom(catalog);
    Table rows = tables.rows().loadFrom(catalog);
    source
        .table()
        .ifPresent(other -> requireForeign(other, tables.pipeline(), List.of(table, rows)));
    BackfillDecoder decoder = new BackfillDecoder(tables, rows, source.table().orElse(null));
    // The file may have changed since, and with it the partition of a row that is loaded.
    boolean isBegun =
        new LoadedSamples(TableProgress.of(rows, ProgressKeys.BACKFILL), source.id()).isBegun();
    KafkaJobTopics topics = KafkaJobTopics.forWriting(tables);
    try (DirectSink sink =
            KindJobs.rowsSink(
                    tables,
                    topics,
                    ProgressKeys.BACKFILL,
                    isBegun ? RowsSink.Search.WHOLE_TABLE : RowsSink.Search.OWN_PARTITION)
                .openDirect();
        BackfillLoad load =
            new BackfillLoad(
                tables,
                topics.sideTopic(SideTopicKind.DEAD_LETTERS),
                decoder,
                sink,
                source.id(),
                BackfilledTimes.in(table, sink.progress())
                    .map(BackfilledTimes::pending)
                    .orElse(null),
                notes)) {
      if (repeats == Repeats.REFUSE && load.wouldRepeat(source)) {
        throw new InputException(
            "Nothing was loaded: the source has records that an earlier backfill loaded, and without a key they would be doubled. Load only the others, or roll that backfill back, or give --force.");
      }
      if (repeats == Repeats.REFUSE && !isBegun) {
        requireNew(tables, catalog, source, rows);
      }
      if (load.skipped() > 0) {
        notes.accept(
            String.format(
                Locale.ROOT,
                "An earlier backfill had loaded %,d of these records.",
                load.skipped()));
      }
      Map<String, Long> before = sink.progress().counts();
      source.forEach(load);
      load.finish();
      Map<String, Long> counts = new TreeMap<>(sink.progress().counts());
      counts.replaceAll((name, count) -> count - before.getOrDefault(name, 0L));
      return new Outcome(counts);
    }
  }

  /** Without a key, only its values tell that a row is an event that the pipeline has already. */
  private static void requireNew(
      PreparedTables tables, OpenCatalog catalog, BackfillSource source, Table rows)
      throws IOException {
    Pipeline pipeline = tables.pipeline();
    if (!pipeline.target().rows().key().isEmpty()
        || !pipeline.target().kind().aggregatedColumns().dedupeBy().isEmpty()) {
      return;
    }
    RowColumns columns = tables.formats().rows();
    RowShape lenient = columns.shape().ignoringUnknownFields();
    RepeatSearch search =
        new RepeatSearch(
            lenient.columns(),
            new PipelineRows(
                PipelineProgress.read(pipeline, catalog.catalog()).staged(),
                columns,
                PipelineFormats.input(pipeline, lenient, TableNumbers.asOf(rows))));
    BackfillDecoder decoder = BackfillDecoder.readOnly(tables, rows, source.table().orElse(null));
    source.forEach(
        entry -> {
          KafkaRecord record =
              new KafkaRecord(
                  ProgressKeys.BACKFILL_TOPIC_PREFIX,
                  0,
                  0,
                  -1,
                  entry.sentAt(),
                  entry.key(),
                  entry.value(),
                  null,
                  entry.headers());
          for (Decoded.Row row : decoder.decode(record, entry.committedAt()).decoded().rows()) {
            search.add(row);
          }
        });
    LongSummaryStatistics repeated = search.finish();
    if (repeated.getCount() > 0) {
      throw new InputException(
          String.format(
              Locale.ROOT,
              "Nothing was loaded: the source has records that the table has, or will get from Kafka (%,d, with event times from %s to %s), and without a key they would be doubled. Load only the others. If they are other events with the same values, give --force.",
              repeated.getCount(),
              Instant.ofEpochMilli(repeated.getMin()),
              Instant.ofEpochMilli(repeated.getMax())));
    }
  }

  private static void recompute(
      PreparedTables tables, OpenCatalog catalog, Rollup rollup, OnHarm onHarm) throws IOException {
    Table results = tables.output().loadFrom(catalog);
    Table events = tables.rows().loadFrom(catalog);
    Optional<BackfilledTimes> times =
        BackfilledTimes.in(results, TableProgress.of(events, ProgressKeys.BACKFILL));
    if (times.isPresent()) {
      try (DirectSink sink =
          ResultSinks.recomputed(tables, rollup, ProgressKeys.BACKFILL).build().openDirect()) {
        RollupTables rollupTables = RollupTables.of(tables, rollup);
        WindowGuard guard =
            rollupTables.guard(
                results, events, onHarm, row -> ResultChanges.pass(row, sink::write));
        times
            .get()
            .recompute(
                rollup, rollupTables.snapshotOf(results, events, Map.of()), guard, sink::write);
        Optional<String> loss = guard.finish();
        if (loss.isPresent()) {
          throw new TableConflictException(
              "The events are loaded, but no window was recomputed. %s Roll back to before this backfill. If it puts the lost events back, run it again with --force."
                  .formatted(loss.get()));
        }
        sink.commit();
      }
    }
  }

  private static void requireForeign(Table source, Pipeline pipeline, List<Table> own) {
    if (own.stream().anyMatch(table -> table.uuid().equals(source.uuid()))) {
      throw new InputException("The source is one of the pipeline's own tables. Name another.");
    }
    if ((pipeline.target().rows().deletes() != null || pipeline.target().rows().changeLog() != null)
        && holdsDeletes(source.schema())) {
      throw new InputException(
          "The source is an archive of changes, and its deletes would be loaded as rows. Backfill from a table of rows, or from a file of the records.");
    }
    if (RecordedTokens.areIn(source)
        && pipeline.target().rows().columns().stream()
            .anyMatch(column -> column.options().tokenized())) {
      throw new InputException(
          "The source holds tokens, and privacy.tokenize would make tokens of those, which match nothing. Backfill from the values in clear.");
    }
  }

  private static boolean holdsDeletes(Schema source) {
    Types.StructType columns = source.asStruct();
    return (columns.field(SystemColumns.CHANGE.name()) != null
            && columns.field(SystemColumns.CHANGED_AT.name()) != null)
        || (columns.field(SystemColumns.SOURCE_OP.name()) != null
            && source.identifierFieldIds().isEmpty());
  }
}
