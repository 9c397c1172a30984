package io.tidewater.jobs.erase;

import io.tidewater.jobs.kinds.KindJobs;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.TargetTable;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.sidetopics.SubjectColumn;
import io.tidewater.jobs.table.Redefinition;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.columns.ScalarColumn;
import io.tidewater.jobs.wiring.KafkaJobTopics;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.jobs.wiring.RowsSink;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.upkeep.Erasure;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * The part of an erasure that concerns one target: its table, and any that its job keeps beside it.
 */
final class TargetErasure {
  static final List<String> JOBS =
      List.of(ProgressKeys.LIVE, ProgressKeys.REPAIR, ProgressKeys.REPLAY);
  private static final int MAX_PASSES = 4;

  /** What becomes of a value that the column's type cannot hold. */
  enum Misfits {
    /** It is refused, unless {@code _extra} may have it. */
    REFUSED,
    /** It may be meant for another table, and matches no row of this one. */
    ALLOWED
  }

  private record TableErasure(String table, Erasure erasure, List<String> writers) {}

  final Pipeline pipeline;
  final ScalarColumn column;
  final Table rowsTable;
  final PipelineProgress progress;
  private final SubjectValues subjects;
  private final Path scratch;
  private final boolean keepsMisfits;
  private final List<TableErasure> erasures = new ArrayList<>();
  private final Map<TableErasure, Instant> bans = new LinkedHashMap<>();
  private @Nullable TableSink changes;

  /** Checks the request, and changes nothing. */
  TargetErasure(
      Pipeline pipeline,
      Catalog catalog,
      String column,
      SubjectValues subjects,
      Misfits misfits,
      Path scratch) {
    this.pipeline = pipeline;
    this.subjects = subjects;
    this.scratch = scratch;
    String rows = pipeline.target().rowsTable().name();
    this.rowsTable = load(catalog, rows);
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
    ErasableColumn.requireInRecords(this.column.name(), pipeline.target().rows());
    this.keepsMisfits =
        misfits == Misfits.ALLOWED
            || (pipeline.target().infersTypes()
                && rowsTable.schema().findField(SystemColumns.EXTRA.name()) != null
                && !pipeline.target().rows().rowKey().contains(this.column.name()));
    erasures.add(erasureOf(catalog, rows, this.column, JOBS));
    this.progress = PipelineProgress.read(pipeline, catalog);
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

  /** One for each value, and for a tokenised column then a second one for each. */
  List<String> hashes() {
    return erasures.get(0).erasure.hashes();
  }

  Map<String, Erasure.Preview> preview() {
    Map<String, Erasure.Preview> tables = new LinkedHashMap<>();
    erasures.forEach(each -> tables.put(each.table, each.erasure.preview()));
    return tables;
  }

  /** Whether the table's name has the text of the column's field. */
  boolean namesTable() {
    List<List<String>> fields = SubjectColumn.fieldsOf(pipeline.target().rows(), column);
    return pipeline.target().matches().stream()
        .anyMatch(match -> match.namesTable() && fields.contains(match.field()));
  }

  void ban() {
    if (pipeline.target().rows().keepsEveryChange()) {
      changes = rowsSink(PreparedTables.prepare(pipeline, Redefinition.REFUSED, scratch));
      erasures.get(0).erasure.writtenBy(changes);
    }
    erasures.forEach(each -> bans.put(each, each.erasure.ban()));
  }

  /** Whether the job has committed all that it had begun to write at that time. */
  boolean hasReached(String job, Instant known) {
    return erasures.stream()
        .filter(each -> each.writers.contains(job))
        .allMatch(each -> each.erasure.hasReached(job, known));
  }

  /** Removes the subjects that it has banned, and proves it. */
  List<ErasureReceipt.OfTable> remove() throws IOException {
    List<ErasureReceipt.OfTable> tables = new ArrayList<>();
    bans.forEach((each, ban) -> tables.add(removeAndProve(each, ban)));
    if (changes != null) {
      // An erased change is a delete now, which ends the interval before it.
      try (DirectSink keeper = changes.openDirect()) {
        keeper.commit();
      }
    }
    return tables;
  }

  /** Its records in the side topics. */
  SideShare sideShare() {
    RowShape shape = pipeline.target().rows();
    Set<Object> known =
        subjects.storedIn(column, pipeline, keepsMisfits).stream()
            .map(TargetErasure::comparable)
            .collect(Collectors.toSet());
    var subject = new SubjectColumn(shape, column, value -> known.contains(comparable(value)));
    return SideShare.of(progress)
        .erasing(
            subject,
            shape.deletes() != null && !shape.key().contains(column.name())
                ? this::heldVersions
                : null);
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

  private LateEventVersions heldVersions(String brokers) {
    PreparedTables tables =
        PreparedTables.prepare(pipeline.withBrokers(brokers), Redefinition.REFUSED, scratch);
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

  private static Object comparable(Object value) {
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
