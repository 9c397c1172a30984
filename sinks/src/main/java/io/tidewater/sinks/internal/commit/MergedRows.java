package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.internal.commit.BatchKeys.Delete;
import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.PartFiles;
import io.tidewater.sinks.internal.files.RecordFiles;
import io.tidewater.sinks.internal.files.RowGroups;
import io.tidewater.sinks.internal.index.RecordEncoder;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.merge.MergeRule;
import io.tidewater.sinks.internal.merge.MergedColumns;
import io.tidewater.sinks.internal.merge.SubjectsInRows;
import io.tidewater.sinks.internal.merge.VersionedRow;
import io.tidewater.sinks.internal.merge.VersionedRows;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.rows.RowForms;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.Truncation;
import io.tidewater.sinks.internal.write.PartitionedRows;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Makes one row of those that have met for each key, and writes it unless the batch has it. */
final class MergedRows implements RowGroups.Visitor {
  /** Some rows of a file of the table or of the batch. */
  record Wanted(DataFile file, RoaringBitmap positions) {}

  private static final int IN_TABLE = 0;
  private static final int IN_BATCH = 1;

  private final WriterLimits limits;
  private final Table table;
  private final BatchKeys batch;
  private final Map<String, RoaringBitmap> marks;
  private final RowForm form;
  private final MergeRule rule;
  private final VersionedRows rows;
  private final SubjectsInRows subjects;
  private final UnaryOperator<RowData> scrub;
  private final Function<Record, RowData> toRow;
  private final RecordEncoder keys;
  private final PartFiles files;
  private final PartitionedRows output;
  private final Map<String, DataFile> written = new LinkedHashMap<>();
  private final List<DataFile> inputs = new ArrayList<>();
  private final List<RowGroups.Member> ofKey = new ArrayList<>();
  private byte[] truncatedAt = VersionedRow.NEVER;

  MergedRows(
      SinkTables tables,
      SinkLayout layout,
      WriterLimits given,
      BatchKeys batch,
      Map<String, RoaringBitmap> marks) {
    this.limits = given.sharedBy(2);
    this.table = tables.main();
    this.batch = batch;
    this.marks = marks;
    this.form = new RowForms(layout).ofMerged(table);
    MergedColumns columns = new MergedColumns(form, layout, table);
    BannedSubjects bans = BannedSubjects.of(table, tables.catalog(), layout.secret());
    this.rule = new MergeRule(columns);
    this.rows = new VersionedRows(columns, layout.tableName());
    this.subjects = new SubjectsInRows(bans, columns, rows);
    this.scrub = bans.scrubbingRows(form.columns());
    this.toRow = ColumnReader.rowsOf(form.columns());
    this.keys = new RecordEncoder(form.columns(), layout.key());
    // Under an attempt of their own, so that the batch's writers read them as they do another's.
    FileNames names =
        new FileNames(layout.job(), new FileNames.Origin(RandomIds.timed(), "any", 0));
    this.files =
        new PartFiles(
            table, form.columns(), names, 1, limits, file -> written.put(file.location(), file));
    this.output =
        new PartitionedRows(files, form, limits.bufferBytes(), (file, key, version, row) -> {});
  }

  /** Returns the new files. */
  List<DataFile> write(Collection<Wanted> wanted, LiveFiles head, Truncation truncation) {
    truncatedAt = HexFormat.of().parseHex(truncation.version());
    try (RowGroups groups = new RowGroups(form.columns(), limits.indexPath())) {
      wanted.forEach(some -> read(some, head.find(some.file.location()) != null, groups));
      groups.drain(this);
      output.flush();
      files.finish();
    } catch (RuntimeException e) {
      files.abandon();
      throw e;
    }
    return List.copyOf(written.values());
  }

  @Override
  public void visit(RowGroups.Member member) {
    ofKey.add(member);
  }

  @Override
  public void endOfKey() {
    if (ofKey.isEmpty()) {
      return;
    }
    byte[] key = keys.encode(ofKey.get(0).row());
    List<VersionedRow> met = ofKey.stream().map(this::versioned).toList();
    VersionedRow merged = merge(met, batch.deleteOf(key));
    int last = met.size() - 1;
    boolean isInBatch =
        merged != null && ofKey.get(last).kind() == IN_BATCH && rule.areSame(merged, met.get(last));
    for (RowGroups.Member member : ofKey.subList(0, isInBatch ? last : last + 1)) {
      marks
          .computeIfAbsent(fileOf(member).location(), unused -> new RoaringBitmap())
          .add((int) member.place());
    }
    if (merged != null && !isInBatch) {
      output.add(key, merged.version(), scrub.apply(rows.toStored(merged)));
    }
    ofKey.clear();
  }

  private @Nullable VersionedRow merge(List<VersionedRow> met, Delete known) {
    Delete delete = known;
    VersionedRow merged = null;
    for (VersionedRow row : met) {
      if (!subjects.areNamedBy(row)) {
        merged = rule.merge(merged, row);
      } else if (row.isNewerThan(delete.version())) {
        delete = new Delete(row.version(), true);
      }
    }
    merged = rule.afterDelete(rule.afterDelete(merged, delete.version()), truncatedAt);
    return merged != null && delete.isErasure() && subjects.mayOwn(merged) ? null : merged;
  }

  /** The table's rows come first, the newest of them foremost, since the first keeps its edits. */
  private void read(Wanted wanted, boolean isInTable, RowGroups groups) {
    long number = inputs.size();
    inputs.add(wanted.file);
    long order = isInTable ? -LiveFiles.sequence(wanted.file) : Long.MAX_VALUE;
    RecordFiles.forEach(
        table,
        wanted.file,
        form.columns(),
        wanted.positions::contains,
        (row, position) ->
            groups.add(
                keys.encode(row),
                order,
                new RowGroups.Member(
                    isInTable ? IN_TABLE : IN_BATCH, number << Integer.SIZE | position, row)));
  }

  private VersionedRow versioned(RowGroups.Member member) {
    RowData row = toRow.apply(member.row());
    return rows.ofStored(row, form.version(row), FileNames.mayHoldEdits(fileOf(member).location()));
  }

  private DataFile fileOf(RowGroups.Member member) {
    return inputs.get((int) (member.place() >>> Integer.SIZE));
  }
}
