package io.tidewater.streams.internal.table;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.source.Start;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.catalog.TableCreation;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * The table that a {@code TableStream} wants. The sink checks its columns; this checks the rest.
 */
public record StreamTable(
    CatalogTable table,
    List<String> key,
    List<String> orderBy,
    List<Column> columns,
    boolean isPartial) {

  public Schema schema() {
    return IcebergTypes.schema(columns, Set.copyOf(key), Set.copyOf(key));
  }

  public void createIfMissing(Consumer<PartitionSpec.Builder> partitioning) {
    try (OpenCatalog open = table.openCatalog()) {
      if (Catalogs.find(open.catalog(), table.name()).isEmpty()) {
        create(open, partitioning);
      }
    }
  }

  private void create(OpenCatalog open, Consumer<PartitionSpec.Builder> partitioning) {
    Schema schema = schema();
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    partitioning.accept(spec);
    Map<String, String> properties = new HashMap<>(KeyAndOrder.properties(key, orderBy));
    properties.put(
        TableProperties.FORMAT_VERSION, String.valueOf(TableCreation.formatFor(schema.asStruct())));
    new TableCreation(schema, spec.build(), SortOrder.unsorted(), properties)
        .createOrLoad(open.catalog(), TableIdentifier.parse(table.name()));
  }

  /**
   * Refuses a table whose rows the stream would repeat, or replace by another rule.
   *
   * @param start null if the user has chosen none
   */
  public void requireFit(List<String> topics, @Nullable Start start) {
    List<String> faults = table.with(stored -> faults(stored, topics, start));
    if (!faults.isEmpty()) {
      throw new IllegalArgumentException(
          "The stream cannot write %s: %s. Nothing was written. Change the stream, or give it a new table."
              .formatted(table.name(), String.join("; ", faults)));
    }
  }

  private List<String> faults(Table stored, List<String> topics, @Nullable Start start) {
    List<String> faults =
        new ArrayList<>(KeyAndOrder.differences(stored.properties(), "the stream", key, orderBy));
    if (!isPartial && takesPartialUpdates(stored)) {
      faults.add(
          "it takes partial updates, and each whole row would null the columns that it lacks (if that is meant, set the table property %s to false)"
              .formatted(KeyAndOrder.PARTIAL));
    }
    Progress progress = TableProgress.of(stored, ProgressKeys.LIVE);
    Set<String> read = progress.topics().keySet();
    String pipeline = progress.notes().get(ProgressKeys.PIPELINE);
    if (pipeline != null) {
      faults.add("it belongs to the pipeline " + pipeline);
    } else if (!read.isEmpty() && Collections.disjoint(read, topics)) {
      faults.add("it belongs to a job that reads " + String.join(", ", read));
    }
    if (stored.currentSnapshot() != null) {
      if (!key.isEmpty() && !stored.properties().containsKey(KeyAndOrder.KEY)) {
        faults.add("it was written without a recorded key, so it may have a key twice");
      } else if (key.isEmpty() && read.isEmpty() && start == null) {
        faults.add("it has data but no offsets, so only start(...) can say which records it lacks");
      }
    }
    return faults;
  }

  /** Records the key in a table that the user has created, and whether updates are partial. */
  public void recordKey() {
    try (OpenCatalog open = table.openCatalog()) {
      Table stored = open.catalog().loadTable(TableIdentifier.parse(table.name()));
      if (!key.isEmpty() && !stored.properties().containsKey(KeyAndOrder.KEY)) {
        UpdateProperties update = stored.updateProperties();
        KeyAndOrder.properties(key, orderBy).forEach(update::set);
        update.commit();
      }
      if (isPartial && !takesPartialUpdates(stored)) {
        stored.updateProperties().set(KeyAndOrder.PARTIAL, "true").commit();
      }
    }
  }

  private static boolean takesPartialUpdates(Table stored) {
    return Boolean.parseBoolean(stored.properties().get(KeyAndOrder.PARTIAL));
  }
}
