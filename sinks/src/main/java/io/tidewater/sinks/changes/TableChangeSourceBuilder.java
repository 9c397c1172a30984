package io.tidewater.sinks.changes;

import io.tidewater.sinks.catalog.Catalogs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link TableChangeSource}. */
public final class TableChangeSourceBuilder {
  /** A task reads this many well within Flink's default timeout of a checkpoint. */
  private static final long FIRST_ROWS = 5_000_000;

  private final SerializableSupplier<Map<String, String>> catalog;
  private final String tableName;
  private @Nullable List<String> columns;
  private @Nullable List<String> key;
  private Lockstep.Duplicates duplicates = Lockstep.Duplicates.PASS;
  private Duration pollInterval = Duration.ofSeconds(1);
  private boolean isBounded;
  private String uid;
  private @Nullable Path scratch;

  TableChangeSourceBuilder(SerializableSupplier<Map<String, String>> catalog, String tableName) {
    this.catalog = catalog;
    this.tableName = tableName;
    this.uid = tableName;
  }

  /** The top-level columns to read. A change to any other is passed over. Default: all. */
  public TableChangeSourceBuilder columns(String... names) {
    this.columns = List.of(names);
    return this;
  }

  /** The columns that identify a row. Default: the table's key, if it has one and that is read. */
  public TableChangeSourceBuilder key(String... names) {
    this.key = List.of(names);
    return this;
  }

  /** Stops the job if the table has two rows with one key. Default: both are inserted. */
  public TableChangeSourceBuilder requireUniqueKey() {
    this.duplicates = Lockstep.Duplicates.STOP;
    return this;
  }

  /** How often the catalog is asked for a new snapshot. Default: every second. */
  public TableChangeSourceBuilder pollInterval(Duration interval) {
    if (interval.toMillis() <= 0) {
      throw new IllegalArgumentException("The poll interval must be at least 1 ms: " + interval);
    }
    this.pollInterval = interval;
    return this;
  }

  /** Ends the stream once it has reached the table's newest snapshot. */
  public TableChangeSourceBuilder bounded() {
    this.isBounded = true;
    return this;
  }

  /** What the uids of the source's operators begin with. Default: the table's name. */
  public TableChangeSourceBuilder uid(String prefix) {
    this.uid = prefix;
    return this;
  }

  /**
   * A local directory on each TaskManager, for a large change. Default: the temporary directory.
   */
  public TableChangeSourceBuilder scratchDirectory(Path directory) {
    this.scratch = directory;
    return this;
  }

  /**
   * Checks the settings against the table.
   *
   * @throws IllegalArgumentException if they do not fit it
   */
  public TableChangeSource build() {
    try (Catalogs.OpenCatalog open = Catalogs.open(catalog.get())) {
      ReadableTable table =
          ReadableTable.of(tableName, open.catalog().loadTable(TableIdentifier.parse(tableName)));
      table = columns == null ? table : table.select(columns);
      return new TableChangeSource(
          key == null ? table : table.withKey(key),
          new Lockstep.Settings(
              uid, catalog, () -> 0, pollInterval, isBounded, FIRST_ROWS, scratch),
          duplicates);
    }
  }
}
