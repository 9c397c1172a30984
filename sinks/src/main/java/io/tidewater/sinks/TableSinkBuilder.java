package io.tidewater.sinks;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.rows.RowForms;
import io.tidewater.sinks.internal.settings.ErasureSecret;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.model.TombstoneTable;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.progress.TableProgress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link TableSink}. */
public final class TableSinkBuilder {
  private final SerializableSupplier<Map<String, String>> catalog;
  private final String tableName;
  private @Nullable Schema columns;
  private List<String> key = List.of();
  private List<String> orderBy = List.of();
  private @Nullable Duration tombstoneRetention;
  private boolean takesDeletes = true;
  private boolean isPartial;
  private boolean isMirror;
  private String progressName = TableProgress.LIVE;
  private String uid = "table";
  private List<String> nullableKey = List.of();
  private ErasureSecret secret = ErasureSecret.NONE;
  private @Nullable String leader;
  private @Nullable Rejections rejections;
  private @Nullable Gate gate;
  private @Nullable History history;
  private @Nullable SourceRule sourceRule;
  private SinkLayout.@Nullable Interval interval;
  private @Nullable String indexDirectory;
  private long bufferBytes;
  private Duration commitPatience = Duration.ofMinutes(5);

  TableSinkBuilder(SerializableSupplier<Map<String, String>> catalog, String tableName) {
    this.catalog = catalog;
    this.tableName = tableName;
  }

  /**
   * The columns of the rows, matched to the table's by {@link TableColumns#known name}. The table's
   * may be wider. Default: all of the table's.
   */
  public TableSinkBuilder columns(Schema rowColumns) {
    this.columns = rowColumns;
    return this;
  }

  /** The top-level columns that identify a row. Default: none, to append. */
  public TableSinkBuilder key(String... names) {
    this.key = List.of(names);
    return this;
  }

  /**
   * The top-level columns that make a row's version, most significant first. A null sorts lowest.
   * Of two rows with one version the first stays, and a delete beats both.
   */
  public TableSinkBuilder orderBy(String... names) {
    this.orderBy = List.of(names);
    return this;
  }

  /**
   * Takes {@link Change.Partial} rows. Each column then holds the value of the highest version that
   * carried it, and a column that a row's schema lacks is not carried. The sink adds the {@link
   * VersionsColumn} to the table.
   */
  public TableSinkBuilder partial() {
    this.isPartial = true;
    return this;
  }

  /**
   * Says that the rows copy those of a database. The nulls of a row that was written whole then
   * stay values after a switch to {@link #partial}. Without that switch, the sink takes a {@link
   * Change.Partial} as a patch that needs no earlier version.
   */
  public TableSinkBuilder mirror() {
    this.isMirror = true;
    return this;
  }

  /**
   * Takes a null in these key columns for a value like any other, as SQL's {@code GROUP BY} does.
   */
  public TableSinkBuilder nullableInKey(List<String> names) {
    this.nullableKey = List.copyOf(names);
    return this;
  }

  /**
   * Keeps rows from overlapping in time. If a new row and a stored one agree in the rest of the key
   * and overlap, only the higher version stays.
   *
   * @param start a timestamp column of the key
   * @param end a timestamp column outside the key and the order; the row holds until just before it
   */
  public TableSinkBuilder disjoint(String start, String end) {
    this.interval = new SinkLayout.Interval(start, end);
    return this;
  }

  /**
   * Commits offsets only once another table has them, which a second sink of this job writes
   * through the same catalog and under the same progress name. That table is then never behind this
   * one.
   */
  public TableSinkBuilder commitAfter(String otherTable) {
    this.leader = otherTable;
    return this;
  }

  /**
   * The secret that subjects are erased with. Without it, the sink stops at the table's first
   * erasure.
   */
  public TableSinkBuilder secret(String text) {
    this.secret = new ErasureSecret(text);
    return this;
  }

  /** The same, but asked for where it is needed, so that it is not in the job graph. */
  public TableSinkBuilder secret(SerializableSupplier<String> source) {
    this.secret = new ErasureSecret(source);
    return this;
  }

  /** Where patches go that cannot be completed. A sink without this takes no patches. */
  public TableSinkBuilder rejections(Rejections config) {
    this.rejections = config;
    return this;
  }

  /** Lets this decide when {@code main} moves: the table's, or with a history the history's. */
  public TableSinkBuilder gate(Gate newGate) {
    this.gate = newGate;
    return this;
  }

  /**
   * Takes the rows for changes, and updates this history after each commit. A {@link Change.Patch}
   * finds an earlier version at another instant only if the sink has a {@link #sourceRule}.
   */
  public TableSinkBuilder history(History newHistory) {
    this.history = newHistory;
    return this;
  }

  /** Stops the job where this objects to two versions of a key. Default: any may follow any. */
  public TableSinkBuilder sourceRule(SourceRule rule) {
    this.sourceRule = rule;
    return this;
  }

  /**
   * For how long, at least, a delete keeps older rows of its key out. Default: null, which is for
   * good.
   */
  public TableSinkBuilder tombstoneRetention(@Nullable Duration retention) {
    this.tombstoneRetention = retention == null ? null : positive(retention, "tombstone retention");
    this.takesDeletes = true;
    return this;
  }

  /** Declares that no job deletes from this table, which then needs no tombstone table. */
  public TableSinkBuilder withoutDeletes() {
    this.takesDeletes = false;
    return this;
  }

  /**
   * The name of this job's progress. Each job that writes the table needs its own. Default: live.
   */
  public TableSinkBuilder progressName(String name) {
    if (!name.matches("[a-z0-9]{1,32}")) {
      throw new IllegalArgumentException(
          "A progress name has 1 to 32 digits and lower-case letters: " + name);
    }
    if (name.equals(StoredProgress.GATE) || name.equals(StoredProgress.HISTORY)) {
      throw new IllegalArgumentException("The sink uses this progress name itself: " + name);
    }
    this.progressName = name;
    return this;
  }

  /** What the uids of the sink's operators begin with. Two sinks in one job need different ones. */
  public TableSinkBuilder uid(String prefix) {
    this.uid = prefix;
    return this;
  }

  /** A local directory on each TaskManager for the key index. Default: the temporary directory. */
  public TableSinkBuilder indexDirectory(Path directory) {
    this.indexDirectory = directory.toString();
    return this;
  }

  /**
   * Heap for each writer's waiting rows; its open files take up to thrice that. Default: 64 MiB, or
   * less if the writers would together take more than half the heap.
   */
  public TableSinkBuilder bufferBytes(long bytes) {
    if (bytes <= 0) {
      throw new IllegalArgumentException("The buffer size must be positive: " + bytes);
    }
    this.bufferBytes = bytes;
    return this;
  }

  /** For how long a failing commit is tried again before the job restarts. Default: 5 minutes. */
  public TableSinkBuilder commitPatience(Duration patience) {
    this.commitPatience = positive(patience, "commit patience");
    return this;
  }

  /**
   * Checks the settings against the table, and creates its tombstone table if that is missing.
   *
   * @throws IllegalArgumentException if they do not fit it
   */
  public TableSink build() {
    if (key.isEmpty() != orderBy.isEmpty()) {
      throw new IllegalArgumentException("Give both a key and an order, or neither");
    }
    if (isPartial && (key.isEmpty() || history != null || interval != null)) {
      throw new IllegalArgumentException(
          "Partial updates need a key, and do not go with a history or with disjoint rows");
    }
    if (history != null && (key.size() < 2 || !key.contains(History.CHANGED_AT) || takesDeletes)) {
      throw new IllegalArgumentException(
          "The changes of a history are keyed by its key and "
              + History.CHANGED_AT
              + ", and built withoutDeletes()");
    }
    try (OpenCatalog open = Catalogs.open(catalog.get())) {
      TableIdentifier name = TableIdentifier.parse(tableName);
      Table table = Staging.view(open.catalog().loadTable(name));
      if (ViewDefinition.in(table.properties()).isPresent()
          && !key.equals(List.of(ViewDefinition.KEY_COLUMN))) {
        throw new IllegalArgumentException(
            "Table " + tableName + " is a view, which only its own pipeline writes");
      }
      SinkLayout layout = layoutFor(table);
      var unused = BannedSubjects.of(table, open.catalog()::loadTable, secret);
      TablePreparation.checkKeyAndOrder(layout);
      if (isPartial) {
        VersionsColumn.addTo(table);
        var unusedForm = new RowForms(layout).ofMerged(table);
      }
      boolean keepsTombstones = layout.isKeyed() && takesDeletes;
      if (keepsTombstones) {
        TombstoneTable.retain(
            TablePreparation.ensureTombstones(open.catalog(), table, layout), tombstoneRetention);
      }
      WriterLimits limits =
          new WriterLimits(
              indexDirectory,
              bufferBytes,
              WriterLimits.DEFAULT.openFiles(),
              WriterLimits.DEFAULT.coldAfterParts());
      return new TableSink(
          new SinkConfig(
              catalog::get,
              layout,
              limits,
              keepsTombstones,
              commitPatience,
              leader,
              gate == null ? null : new GateAdapter(gate),
              history == null ? null : history.settings()),
          rejections,
          uid);
    }
  }

  private SinkLayout layoutFor(Table table) {
    SinkLayout.Builder layout =
        SinkLayout.of(
                table, tableName, progressName, TablePreparation.rows(table, columns), key, orderBy)
            .toBuilder()
            .nullableKey(nullableKey)
            .secret(secret)
            .interval(interval)
            .partial(isPartial)
            .mirror(isMirror);
    if (sourceRule != null && !key.isEmpty()) {
      List<String> guardedKey =
          key.stream()
              .filter(column -> history == null || !column.equals(History.CHANGED_AT))
              .toList();
      layout.guard(new SinkLayout.Guard(new SourceRuleAdapter(sourceRule), guardedKey));
    }
    return layout.build();
  }

  private static Duration positive(Duration duration, String what) {
    if (duration.isNegative() || duration.isZero()) {
      throw new IllegalArgumentException("The " + what + " must be positive: " + duration);
    }
    return duration;
  }
}
