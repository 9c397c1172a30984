package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.erasure.ErasureFilter;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.PartFiles;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.rows.RowForms;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.internal.write.TableWriter.Share;
import io.tidewater.sinks.progress.Advance;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.PartitionKey;
import org.jspecify.annotations.Nullable;

/** Writes every row. Rows of partitions that have no open file wait, and are written together. */
final class AppendWriter implements TableWriter {
  private static final byte[] NO_KEY = {};

  private final SinkTables tables;
  private final SinkLayout layout;
  private final WriterLimits limits;
  private final FileNames names;
  private final RowForms forms;
  private RowPages waiting = new RowPages();
  private final RowsByPartition byPartition = new RowsByPartition();
  private BannedSubjects bans = BannedSubjects.NONE;
  private long part = 1;
  private @Nullable RowFiles files;

  AppendWriter(SinkTables tables, SinkLayout layout, WriterLimits limits, Share share) {
    this.tables = tables;
    this.layout = layout;
    this.limits = limits;
    this.names =
        new FileNames(layout.job(), new FileNames.Origin(RandomIds.timed(), "any", share.writer()));
    this.forms = new RowForms(layout);
  }

  @Override
  public void upsert(RowData given, int schema) {
    RowForm form = forms.of(schema, tables.main());
    RowFiles target = files();
    if (!target.takes(form)) {
      flush();
      target.take(form);
    }
    RowData row = target.screened(form.convert(given, target.form()));
    if (row == null) {
      return;
    }
    PartFiles current = target.current();
    PartitionKey partition = current.partitionOf(row);
    if (!limits.defersFiles() && current.hasRoomFor(partition)) {
      current.write(partition, row);
      return;
    }
    byPartition.add(partition, waiting.add(NO_KEY, NO_KEY, target.form().binary(row)));
    if (waiting.bytes() >= limits.bufferBytes()) {
      flush();
    }
  }

  @Override
  public void partial(RowData row, int schema, List<Integer> absent) {
    throw withoutKey("a partial row");
  }

  @Override
  public void delete(RowData row, int schema) {
    throw withoutKey("a delete");
  }

  @Override
  public void patch(RowData row, int schema, List<Integer> unchanged, PatchSender sender) {
    throw withoutKey("a patch");
  }

  @Override
  public void truncate(RowData version) {
    throw withoutKey("a truncate");
  }

  @Override
  public void flush() {
    if (files != null) {
      PartFiles current = files.current();
      int arity = files.form().arity();
      byPartition.drain(
          (partition, numbers) -> {
            for (int number : numbers) {
              current.write(partition, waiting.row(number, arity));
            }
          });
      waiting.clear();
    }
  }

  @Override
  public BatchPart cut(Advance advance) {
    List<String> written = List.of();
    if (files != null) {
      flush();
      written = files.finish();
      files = null;
    } else {
      tables.keepFresh();
    }
    return new BatchPart(
        names.attempt(),
        part++,
        null,
        written,
        List.of(),
        Map.of(),
        "",
        bans.generation(),
        advance);
  }

  @Override
  public long indexBytes() {
    return 0;
  }

  @Override
  public long heldBytes() {
    return waiting.bytes() + (files == null ? 0 : files.current().heldBytes());
  }

  @Override
  public void release() {
    waiting = new RowPages();
  }

  @Override
  public void close() {
    if (files != null) {
      files.abandon();
    }
  }

  private RowFiles files() {
    if (files == null) {
      tables.keepFresh();
      bans = bans.refreshed(tables, layout);
      files =
          new RowFiles(
              tables.main(),
              forms,
              new ErasureFilter(bans, null),
              columns -> new PartFiles(tables.main(), columns, names, part, limits, file -> {}));
    }
    return files;
  }

  private IllegalArgumentException withoutKey(String change) {
    return new IllegalArgumentException(
        "The sink for " + layout.tableName() + " has no key, so it cannot take " + change);
  }
}
