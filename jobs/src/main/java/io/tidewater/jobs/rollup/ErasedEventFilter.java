package io.tidewater.jobs.rollup;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.EvolvedRows;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.upkeep.ErasedSubjects;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Drops the events that a rollup's events table refuses, so that its windows do not count them. It
 * looks for new erasures after each checkpoint, and has no state.
 */
public final class ErasedEventFilter extends RichFilterFunction<Reading>
    implements CheckpointListener {
  private static final long serialVersionUID = 1L;

  private final Connections connections;
  private final String eventsTable;
  private final Schema declared;
  private transient Map<Integer, Predicate<RowData>> bySchema = new HashMap<>();
  private transient Map<Integer, Schema> schemas = Map.of();
  private transient @Nullable ErasedSubjects subjects;
  private transient long erasures;
  private transient boolean hasLooked;

  /** The columns are those of the sink of the events, with its table's field ids. */
  public ErasedEventFilter(Connections connections, String eventsTable, Schema declared) {
    this.connections = connections;
    this.eventsTable = eventsTable;
    this.declared = declared;
  }

  @Override
  public void open(OpenContext context) {
    bySchema = new HashMap<>();
  }

  @Override
  public boolean filter(Reading reading) {
    // Not on opening: in a job with many tables, this one may be gone while the others run.
    if (!hasLooked) {
      refresh();
      hasLooked = true;
    }
    if (subjects == null || !(reading instanceof Reading.Row row)) {
      return true;
    }
    if (row.decoded().schema() != Decoded.DECLARED_SCHEMA
        && !schemas.containsKey(row.decoded().schema())) {
      refresh();
    }
    ErasedSubjects known = subjects;
    return !bySchema
        .computeIfAbsent(row.decoded().schema(), id -> known.in(columnsOf(id)))
        .test(row.row());
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    try {
      refresh();
    } catch (RuntimeException e) {
      // The sink decides whether an outage stops the job.
      LoggerFactory.getLogger(ErasedEventFilter.class).warn("Could not refresh {}", eventsTable, e);
    }
  }

  private Schema columnsOf(int schema) {
    Schema stored = schemas.get(schema);
    return stored == null ? declared : new EvolvedRows(declared, declared, stored).columns();
  }

  private void refresh() {
    try (OpenCatalog open = Catalogs.open(connections.catalog())) {
      Table table = open.catalog().loadTable(TableIdentifier.parse(eventsTable));
      schemas = table.schemas();
      if (ErasedSubjects.erasuresOf(table) != erasures) {
        subjects = ErasedSubjects.of(open.catalog(), table, connections.secret());
        erasures = ErasedSubjects.erasuresOf(table);
        bySchema.clear();
      }
    }
  }
}
