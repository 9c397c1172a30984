package io.tidewater.jobs.audit.rows;

import io.tidewater.jobs.audit.report.AuditReport;
import io.tidewater.jobs.audit.report.TableFindings;
import io.tidewater.jobs.audit.scratch.ScratchDatabase;
import io.tidewater.jobs.audit.scratch.SortedGroups;
import io.tidewater.jobs.audit.values.RecordOrigin;
import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.RowVersion;
import io.tidewater.jobs.audit.values.SortKey;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.jobs.decoding.GenericValues;
import io.tidewater.jobs.decoding.ReadOnlyDecoder;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.table.RecordedUpdates;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.format.internal.rules.ChangeRules;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.History;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.model.TombstoneTable;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.upkeep.ErasedSubjects;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Checks the table that takes the decoded rows. It sorts the table's rows and Kafka's records by
 * key on disk, and then compares each key's.
 */
public final class RowAudit {
  private final Pipeline pipeline;
  private final Table table;
  private final ReadOnlyDecoder decoder;
  private final RowKeys keys;
  private final KafkaCoverage coverage;
  private final SideTopicRecords setAside;
  private final RowComparison comparison;
  private final TruncatedVersions truncates;
  private final SharedKeyAudit sources;
  private final ErasedRecords erased;

  /** The field ids of each column's parts; empty unless the table has taken partial updates. */
  private final Map<Integer, Set<Integer>> merged;

  private final SortedGroups entries;
  private final TableFindings findings;
  private long records;
  private long erasedRecords;
  private long undecodable;

  public RowAudit(
      PipelineProgress progress,
      Catalog catalog,
      Table table,
      ReadOnlyDecoder decoder,
      ScratchDatabase scratch,
      int limit) {
    this.pipeline = progress.pipeline();
    this.table = table;
    this.decoder = decoder;
    this.keys = new RowKeys(pipeline.target().rows(), decoder.declared());
    this.coverage =
        new KafkaCoverage(
            pipeline.source(),
            table,
            TableProgress.of(table, TableProgress.LIVE),
            progress.backfill(),
            scratch);
    this.setAside = new SideTopicRecords(progress, decoder, scratch);
    this.comparison = new RowComparison(pipeline, table, decoder.declared(), keys);
    this.truncates = new TruncatedVersions(keys);
    this.sources = new SharedKeyAudit(pipeline, table, decoder.declared(), keys, scratch);
    this.erased =
        new ErasedRecords(ErasedSubjects.of(catalog, table, pipeline.secret()), pipeline, keys);
    this.merged = PartialFold.columnsOf(pipeline, table);
    this.entries = scratch.newSortedGroups();
    this.findings =
        new TableFindings(
            pipeline.target().rowsTable().name(), table, TableFindings.Verdict.OF_ROWS, limit);
  }

  /** Passes on what each row should be, as far as Kafka or else the table can tell. */
  public AuditReport run(KafkaAccess kafka, Catalog catalog, Consumer<RowVersion> truths)
      throws IOException {
    setAside.read(kafka, TombstoneTable.completeSince(catalog, pipeline.target().table().name()));
    scan(table, row -> takeStored(row, truths));
    coverage.read(kafka, this::take);
    boolean isComplete = coverage.isComplete();
    if (!isComplete && pipeline.target().rows().removesRows()) {
      truncates.trust(table, pipeline.target().rows());
      takeTombstones(catalog);
    }
    Snapshot snapshot = table.currentSnapshot();
    Duration retention = pipeline.target().tombstoneRetention();
    Instant forgottenBefore =
        snapshot == null || retention == null
            ? Instant.MIN
            : Instant.ofEpochMilli(snapshot.timestampMillis()).minus(retention);
    var context =
        new KeyCheck.Context(
            keys,
            coverage,
            comparison,
            truncates,
            !pipeline.target().rows().keepsEveryChange()
                ? null
                : RowKeys.column(decoder.declared(), History.CHANGE),
            pipeline.target().rows().changeLog() != null,
            isComplete,
            forgottenBefore,
            merged.isEmpty()
                ? null
                : new PartialFold.Setting(
                    keys,
                    merged,
                    comparison,
                    pipeline.target().rows().isPartial(),
                    RecordedUpdates.switchedAt(table).orElse(Instant.MIN),
                    isComplete,
                    forgottenBefore),
            findings,
            truths);
    entries.forEachGroup(key -> new KeyCheck(context));
    sources.report(findings);
    return new AuditReport(
        List.of(findings),
        coverage.ranges(),
        isComplete,
        new AuditReport.Records(
            records, setAside.awaitingRepair(), setAside.deadLetters(), erasedRecords, undecodable),
        comparison.olderRows(),
        comparison.notCompared());
  }

  public boolean hasErasures() {
    return erased.hasAny();
  }

  /** Reads the snapshot that the table had when it was loaded, as any other engine would. */
  public static void scan(Table table, Consumer<TextRow> rows) throws IOException {
    Schema schema = table.schema();
    try (CloseableIterable<Record> all = IcebergGenerics.read(table).build()) {
      all.forEach(row -> rows.accept(TextRow.of(schema, row, schema)));
    }
  }

  private void takeStored(TextRow row, Consumer<RowVersion> truths) {
    RowVersion entry = new RowVersion(RowVersion.Kind.STORED, RowVersion.Fate.APPLIED, row);
    RecordOrigin origin = keys.origin(row);
    if (origin != null) {
      coverage.noteStored(origin);
      comparison.noteStored(origin, row, () -> !setAside.has(origin));
    }
    if (origin != null || keys.isKeyed()) {
      put(entry);
    } else if (coverage.excuses(null)) {
      findings.count(TableFindings.Verdict.NOT_COVERED);
      truths.accept(entry);
    } else {
      findings.fault(
          TableFindings.Verdict.EXTRA, row.named(decoder.declared().columns()), List.of());
    }
  }

  private void take(KafkaRecord record) {
    records++;
    RecordOrigin origin = RecordOrigin.of(record);
    Decoded decoded = decoder.decode(record);
    List<Decoded.Row> rows = decoded.rows();
    if (!rows.isEmpty()) {
      RowVersion.Fate fate = setAside.fateOf(origin, rows.get(0));
      boolean hasSubject = false;
      for (Decoded.Row row : rows) {
        hasSubject |= take(row, fate);
      }
      erasedRecords += hasSubject ? 1 : 0;
    } else if (decoded instanceof Decoded.Truncate truncate) {
      TextRow version = cells(decoder.declared(), truncate.version());
      truncates.add(version);
      sources.addTruncate(version);
    } else if (decoded instanceof Decoded.Stop stop && !ChangeRules.isAtTruncate(stop)) {
      String place = record.topic() + "-" + record.partition() + "@" + record.offset();
      findings.refused(Map.of("record", place), stop.reason());
      coverage.leaveOut(origin);
    } else if (decoded instanceof Decoded.Wait wait) {
      throw new RefusedException("The audit cannot decode records now: " + wait.reason());
    } else if (!(decoded instanceof Decoded.Ignored)) {
      boolean isDeadLetter = setAside.accountsForDead(origin);
      undecodable += isDeadLetter ? 0 : 1;
      if (!isDeadLetter || setAside.replayMayHaveDiffered()) {
        coverage.leaveOut(origin);
      }
    }
  }

  /** True if the row is an erased subject's. */
  private boolean take(Decoded.Row row, RowVersion.Fate fate) {
    Schema schema = decoder.schemaOf(row);
    RowVersion.Kind kind =
        row.row().getRowKind() == RowKind.DELETE ? RowVersion.Kind.DELETE : RowVersion.Kind.ROW;
    boolean isSubjects = erased.isSubjects(schema, row.row());
    if (isSubjects) {
      kind = erased.kindOf(schema, row.row());
    }
    List<Integer> unchanged =
        pipeline.target().rows().isPartial()
            ? notCarried(row, schema, kind)
            : row.notCarried().stream()
                .map(position -> schema.columns().get(position).fieldId())
                .toList();
    RowVersion entry =
        new RowVersion(kind, fate, cells(schema, erased.scrubbed(schema, row.row())), unchanged);
    put(entry);
    sources.add(entry);
    return isSubjects;
  }

  /** By field id. A column that holds an erased subject must not have reached the table either. */
  private List<Integer> notCarried(Decoded.Row row, Schema schema, RowVersion.Kind kind) {
    Set<Integer> carried =
        schema.columns().stream()
            .map(NestedField::fieldId)
            .collect(Collectors.toCollection(HashSet::new));
    row.notCarried().forEach(position -> carried.remove(schema.columns().get(position).fieldId()));
    return merged.entrySet().stream()
        .filter(
            column ->
                !carried.contains(column.getKey())
                    || (kind == RowVersion.Kind.ERASED_VERSION
                        && erased.isIn(column.getValue(), schema, row.row())))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** A delete that Kafka no longer has may have kept out an older version that it still has. */
  private void takeTombstones(Catalog catalog) throws IOException {
    Table tombstones =
        Catalogs.find(catalog, pipeline.target().table().name() + TombstoneTable.SUFFIX)
            .orElse(null);
    if (tombstones == null) {
      return;
    }
    scan(
        tombstones,
        tombstone -> {
          Map<Integer, String> texts = new HashMap<>();
          for (NestedField column : tombstones.schema().columns()) {
            NestedField own = decoder.declared().asStruct().field(column.name());
            String text = tombstone.get(column);
            if (own != null && text != null) {
              texts.put(own.fieldId(), text);
            }
          }
          TextRow delete = new TextRow(texts);
          if (coverage.excuses(keys.origin(delete))) {
            put(new RowVersion(RowVersion.Kind.DELETE, RowVersion.Fate.UNSURE, delete));
          }
        });
  }

  private TextRow cells(Schema schema, RowData row) {
    return TextRow.of(schema, GenericValues.of(schema.asStruct(), row), table.schema());
  }

  private void put(RowVersion entry) {
    SortKey order = new SortKey().number(entry.kind() == RowVersion.Kind.STORED ? 0 : 1);
    if (keys.isKeyed()) {
      order.bytes(keys.version(entry.cells()));
    }
    entries.put(keys.key(entry.cells()), order.toBytes(), entry.toBytes());
  }
}
