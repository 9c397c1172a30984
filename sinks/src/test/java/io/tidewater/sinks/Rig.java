package io.tidewater.sinks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.internal.commit.BatchChain;
import io.tidewater.sinks.internal.commit.PublishRule;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.write.PatchSender;
import io.tidewater.sinks.internal.write.TableWriter;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;

/**
 * A table in memory, keyed by {@code key} and ordered by {@code version}, and jobs that write it.
 */
public final class Rig {
  public static final TableIdentifier NAME = TableIdentifier.of("db", "rows");

  /** The Parquet files that jobs have opened for reading. */
  public final List<String> filesRead = new CopyOnWriteArrayList<>();

  final StorageCalls calls = new StorageCalls(filesRead);

  private final InMemoryCatalog catalog = new InMemoryCatalog();
  private final WriterLimits limits;
  private final Writes writes;

  /** What the jobs do with a row. */
  public enum Writes {
    APPENDS,
    UPSERTS
  }

  public Rig(Schema schema, PartitionSpec spec, Path scratch) {
    this(schema, spec, scratch, Writes.UPSERTS, Map.of("format-version", "3"));
  }

  public Rig(
      Schema schema,
      PartitionSpec spec,
      Path scratch,
      Writes writes,
      Map<String, String> properties) {
    this.limits = new WriterLimits(scratch.toString(), 1 << 20, 4, 1);
    this.writes = writes;
    catalog.initialize("test", Map.of());
    catalog.createNamespace(Namespace.of("db"));
    catalog.createTable(NAME, schema, spec, properties);
    if (writes == Writes.UPSERTS) {
      catalog.createTable(
          Tombstones.tableFor(NAME),
          Tombstones.newSchema(layout("live")),
          PartitionSpec.unpartitioned(),
          properties);
    }
  }

  public Catalog catalog() {
    return catalog;
  }

  public Table table() {
    return catalog.loadTable(NAME);
  }

  public SinkLayout layout(String job) {
    Table table = table();
    boolean keyed = writes == Writes.UPSERTS;
    return SinkLayout.of(
        table,
        NAME.toString(),
        job,
        VersionsColumn.without(table.schema()),
        keyed ? List.of("key") : List.of(),
        keyed ? List.of("version") : List.of());
  }

  /** Starts a job with one writer and no state. */
  public Job start(String job) {
    return new Job(layout(job), new TableWriter.Share(0, 1));
  }

  /** The same for a job that takes partial rows. */
  public Job startPartial(String job) {
    Table tombstones = catalog.loadTable(Tombstones.tableFor(NAME));
    if (tombstones.schema().findField(Tombstones.ERASED) == null) {
      tombstones.updateSchema().addColumn(Tombstones.ERASED, Types.BooleanType.get()).commit();
    }
    return start(layout(job).toBuilder().partial(true).build());
  }

  /** Runs Tidewater's own compaction. */
  public void compact() {
    new Upkeep(catalog, NAME.toString(), limits.indexPath())
        .run(
            new UpkeepPolicy(UpkeepPolicy.Effort.THOROUGH, Duration.ofDays(1)),
            EnumSet.of(Chore.COMPACT));
  }

  public Job start(SinkLayout layout) {
    return new Job(layout, new TableWriter.Share(0, 1));
  }

  public Job start(String job, TableWriter.Share share) {
    return new Job(layout(job), share);
  }

  /** One writer, with its committer. */
  public final class Job implements AutoCloseable {
    public final List<String> rejected = new ArrayList<>();
    public final TableWriter writer;
    public final TableCommitter committer;
    private final BatchChain chain;

    private Job(SinkLayout layout, TableWriter.Share share) {
      writer = TableWriter.open(tables(), layout, limits, share);
      committer = new TableCommitter(tables(), layout, limits);
      chain = new BatchChain(layout.tableId(), TableProgress.of(table(), layout.job()), null);
    }

    public Batch cut(RowData... rows) {
      return cut(Advance.NONE, rows);
    }

    public Batch cut(Advance advance, RowData... rows) {
      for (RowData row : rows) {
        if (row.getRowKind() == RowKind.DELETE) {
          writer.delete(row, Change.DECLARED_SCHEMA);
        } else {
          writer.upsert(row, Change.DECLARED_SCHEMA);
        }
      }
      chain.add(writer.cut(advance));
      return chain.cut(1, null);
    }

    /**
     * Gives the writer changes of any kind. The receipts of rejected patches go to {@link
     * #rejected}.
     */
    public Job send(Change... changes) {
      for (Change change : changes) {
        if (change instanceof Change.Upsert upsert) {
          writer.upsert(upsert.row(), upsert.schema());
        } else if (change instanceof Change.Delete delete) {
          writer.delete(delete.row(), delete.schema());
        } else if (change instanceof Change.Partial partial) {
          writer.partial(partial.row(), partial.schema(), partial.absent());
        } else if (change instanceof Change.Patch patch) {
          writer.patch(patch.row(), patch.schema(), patch.unchanged(), senderOf(patch));
        } else {
          writer.truncate(((Change.Truncate) change).version());
        }
      }
      return this;
    }

    private PatchSender senderOf(Change.Patch patch) {
      return new PatchSender() {
        @Override
        public void reject() {
          rejected.add(new String(patch.receipt(), UTF_8));
        }

        @Override
        public int heldBytes() {
          return patch.receipt().length;
        }
      };
    }

    public void commit(Batch batch) {
      committer.commit(batch, TableCommitter.Origin.LIVE);
    }

    public void commit(RowData... rows) {
      commit(cut(rows));
    }

    @Override
    public void close() {
      writer.close();
    }
  }

  private SinkTables tables() {
    return new SinkTables(
        calls.counting(table()),
        writes == Writes.UPSERTS
            ? calls.counting(catalog.loadTable(Tombstones.tableFor(NAME)))
            : null);
  }

  /** A gate in the form that a committer takes. */
  public static PublishRule ruleOf(Gate gate) {
    return new GateAdapter(gate);
  }
}
