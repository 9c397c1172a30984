package io.tidewater.jobs.erase;

import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.kinds.KindJobs;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.TargetTable;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.sidetopics.RecordEncodings;
import io.tidewater.jobs.table.Redefinition;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.columns.ScalarColumn;
import io.tidewater.jobs.wiring.KafkaJobTopics;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.jobs.wiring.RowsSink;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.upkeep.Erasure;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;

/**
 * Erases subjects from a pipeline's tables and side topics, while its jobs may be running. The
 * tables need no Kafka. After a crash, the same call finishes the work.
 */
public final class Erase {
  /** The most values that one call takes. */
  public static final int MAX_SUBJECTS = 100_000;

  private static final List<String> JOBS =
      List.of(ProgressKeys.LIVE, ProgressKeys.REPAIR, ProgressKeys.REPLAY);
  private static final int MAX_PASSES = 4;
  private static final Duration LEAST_MARGIN = Duration.ofSeconds(10);
  private static final Duration CUT_DELAY = Duration.ofSeconds(5);
  private static final Duration POLL = Duration.ofMillis(250);

  /**
   * What the caller knows about the pipeline's jobs: {@code live}, {@code repair} and {@code
   * replay}.
   */
  public interface Host extends SideTopicErasure.Brokers {
    /** False only if that job is certainly not running now. */
    boolean mayBeRunning(String job);

    /** Makes the next run resume from the table, and says whether that is certain. */
    boolean dropCheckpoints() throws IOException;

    /** Tells the user how it is going. */
    void note(String line);
  }

  private record TableErasure(String table, Erasure erasure, List<String> writers) {}

  private final Pipeline pipeline;
  private final SubjectValues subjects;
  private final ScalarColumn column;
  private final Path scratch;
  private final SideTopicErasure sideTopics;
  private final boolean keepsMisfits;
  private final List<TableErasure> erasures = new ArrayList<>();

  /**
   * Checks the request, and changes nothing.
   *
   * @param pipeline with its columns
   * @param values as {@code scan} prints them, but in clear for a tokenised column
   * @param scratch a directory for this pipeline's erasures alone, the same for a repeated call
   * @throws InputException if the secret, the table or the column is missing, or a value does not
   *     fit
   */
  public Erase(
      Pipeline pipeline, Catalog catalog, String column, List<String> values, Path scratch) {
    if (pipeline.secret().isEmpty()) {
      throw new InputException(
          "erase needs a secret for its hashes: set the environment variable TIDEWATER_SECRET, here and for the pipeline's jobs.");
    }
    this.pipeline = pipeline;
    this.subjects = new SubjectValues(values);
    this.scratch = scratch;
    String rows = pipeline.target().rowsTable().name();
    Table rowsTable = load(catalog, rows);
    // Among other things: tokens made with another secret would match nothing, and prove nothing.
    TableSetup.plan(pipeline, catalog).requireFit();
    if (pipeline.target().isDerived()
        && Staging.isHolding(load(catalog, pipeline.target().table().name()))) {
      throw new TableConflictException(
          "Nothing was erased: data is staged, and discarding it would need the snapshots of %s that an erasure removes. Run `tidewater publish` with --force or --discard first."
              .formatted(rows));
    }
    this.column =
        ErasableColumn.find(
            column, rows, ScalarColumn.allOf(rowsTable, TableSetup.rowSchema(pipeline)));
    this.keepsMisfits =
        pipeline.target().infersTypes()
            && rowsTable.schema().findField(SystemColumns.EXTRA.name()) != null
            && !pipeline.target().rows().rowKey().contains(this.column.name());
    erasures.add(erasureOf(catalog, rows, this.column, JOBS));
    List<Object> stored = subjects.storedIn(this.column, pipeline, keepsMisfits);
    sideTopics =
        new SideTopicErasure(
            PipelineProgress.read(pipeline, catalog),
            RecordEncodings.of(pipeline, PipelineFormats.values(pipeline)),
            this.column,
            stored,
            this::heldVersions);
    ErasableColumn.requireInRecords(this.column.name(), pipeline.target().rows());
    ErasableColumn.requireDeletesToLast(this.column.name(), pipeline.target().rows(), rowsTable);
    TargetTable output = pipeline.target().output();
    if (output.role().isDerived() && pipeline.target().kind().outputHas(this.column.name())) {
      // Replay reaches aggregates only by way of repair.
      List<String> writers =
          output.role().isAggregated() ? List.of(ProgressKeys.LIVE, ProgressKeys.REPAIR) : JOBS;
      // A history lacks a column that a record has only just added, and then also its values.
      ScalarColumn.allOf(load(catalog, output.name()), TableSetup.outputSchema(pipeline)).stream()
          .filter(each -> each.name().equals(this.column.name()))
          .forEach(each -> erasures.add(erasureOf(catalog, output.name(), each, writers)));
    }
  }

  /** Searches the tables and side topics. It bans nothing, and changes nothing. */
  public ErasureDryRun dryRun(Host host) throws IOException, InterruptedException {
    try {
      Map<String, Erasure.Preview> tables = new LinkedHashMap<>();
      erasures.forEach(each -> tables.put(each.table, each.erasure.preview()));
      return new ErasureDryRun(
          pipeline.name(),
          column.name(),
          erasures.get(0).erasure.hashes(),
          subjects.count(),
          tables,
          sideTopics.count(host));
    } catch (TableConflictException e) {
      throw e;
    } catch (RuntimeException e) {
      throw subjects.keptOutOf(e);
    }
  }

  /** Bans the subjects, waits for the jobs to know of it, removes the subjects, and proves it. */
  public ErasureReceipt run(Host host) throws IOException, InterruptedException {
    try {
      return erase(host);
    } catch (TableConflictException e) {
      throw e;
    } catch (RuntimeException e) {
      throw subjects.keptOutOf(e);
    }
  }

  private ErasureReceipt erase(Host host) throws IOException, InterruptedException {
    Instant started = Instant.now();
    TableSink changes =
        !pipeline.target().rows().keepsEveryChange()
            ? null
            : rowsSink(PreparedTables.prepare(pipeline, Redefinition.REFUSED, scratch));
    if (changes != null) {
      erasures.get(0).erasure.writtenBy(changes);
    }
    Map<TableErasure, Instant> bans = new LinkedHashMap<>();
    erasures.forEach(each -> bans.put(each, each.erasure.ban()));
    Instant banned = Instant.now();
    // A writer opens its next files before the batch of its last ones is cut.
    Instant known = banned.plus(Collections.min(List.of(pipeline.checkpointInterval(), CUT_DELAY)));
    awaitJobs(known, host);

    // A call that crashed may have deleted a pending file, which this one cannot count again.
    Path unfinished = Files.createDirectories(scratch).resolve("unfinished");
    boolean isRepeat = Files.exists(unfinished);
    Files.write(unfinished, new byte[0]);
    host.note("Removing the subjects, and decoding what is left.");
    List<ErasureReceipt.OfTable> tables = new ArrayList<>();
    bans.forEach((each, ban) -> tables.add(removeAndProve(each, ban)));

    if (changes != null) {
      // An erased change is a delete now, which ends the interval before it.
      try (DirectSink keeper = changes.openDirect()) {
        keeper.commit();
      }
    }
    ErasureReceipt.Checkpoints checkpoints = ErasureReceipt.Checkpoints.KEPT;
    if (isRepeat || tables.stream().anyMatch(table -> table.removed().pendingFilesDeleted() > 0)) {
      if (host.dropCheckpoints()) {
        checkpoints = ErasureReceipt.Checkpoints.DROPPED;
      } else if (!hasReached(ProgressKeys.LIVE, known) || !awaited(known, host).isEmpty()) {
        checkpoints = ErasureReceipt.Checkpoints.UNUSABLE;
      }
    }
    Files.delete(unfinished);
    SideTopicErasure.Outcome sides = sideTopics.remove(host);
    return new ErasureReceipt(
        pipeline,
        column.name(),
        erasures.get(0).erasure.hashes().subList(0, subjects.count()),
        new ErasureReceipt.Times(started, banned, Instant.now()),
        tables,
        sides,
        checkpoints);
  }

  /** An idle job commits nothing, so the wait also ends when a busy one would have. */
  private void awaitJobs(Instant known, Host host) throws InterruptedException {
    Duration interval = pipeline.checkpointInterval();
    Duration patience =
        interval.plus(Collections.max(List.of(LEAST_MARGIN, interval.dividedBy(2))));
    long start = System.nanoTime();
    List<String> jobs = awaited(known, host);
    if (!jobs.isEmpty()) {
      host.note(
          "The subjects are banned. Waiting up to %d s for a commit by each job that may be running: %s."
              .formatted(patience.toSeconds(), String.join(", ", jobs)));
    }
    while (!jobs.isEmpty() && Duration.ofNanos(System.nanoTime() - start).compareTo(patience) < 0) {
      Thread.sleep(Math.max(POLL.toMillis(), interval.toMillis() / 30));
      jobs = awaited(known, host);
    }
  }

  private List<String> awaited(Instant known, Host host) {
    return JOBS.stream().filter(job -> host.mayBeRunning(job) && !hasReached(job, known)).toList();
  }

  private boolean hasReached(String job, Instant known) {
    return erasures.stream()
        .filter(each -> each.writers.contains(job))
        .allMatch(each -> each.erasure.hasReached(job, known));
  }

  /** Repeats the erasure for as long as that changes what the proof finds. */
  private static ErasureReceipt.OfTable removeAndProve(TableErasure each, Instant ban) {
    Erasure.Removed removed = new Erasure.Removed(0, 0, 0, 0, 0, 0);
    List<String> earlier = List.of();
    for (int pass = 1; ; pass++) {
      removed = ErasureReceipt.sum(removed, each.erasure.remove(ban));
      Erasure.Proof proof = each.erasure.prove();
      if (proof.traces().isEmpty() || proof.traces().equals(earlier) || pass == MAX_PASSES) {
        return new ErasureReceipt.OfTable(each.table, removed, proof);
      }
      earlier = proof.traces();
    }
  }

  private LateEventVersions heldVersions(Pipeline connected) {
    PreparedTables tables = PreparedTables.prepare(connected, Redefinition.REFUSED, scratch);
    return new LateEventVersions(tables.formats().side(), rowsSink(tables));
  }

  private static TableSink rowsSink(PreparedTables tables) {
    return KindJobs.rowsSink(
        tables,
        KafkaJobTopics.forWriting(tables),
        ProgressKeys.ERASE,
        RowsSink.Search.OWN_PARTITION);
  }

  private TableErasure erasureOf(
      Catalog catalog, String table, ScalarColumn in, List<String> writers) {
    return new TableErasure(
        table,
        new Erasure(
            catalog,
            table,
            in.fieldId(),
            subjects.storedIn(in, pipeline, keepsMisfits),
            pipeline.secret(),
            scratch),
        writers);
  }

  private static Table load(Catalog catalog, String name) {
    Table table = Catalogs.find(catalog, name).orElse(null);
    if (table == null) {
      throw new InputException(
          "Table %s does not exist, so nothing was erased. Check the pipeline's catalog, or --home."
              .formatted(name));
    }
    return table;
  }
}
