package io.tidewater.jobs.table.columns;

import io.tidewater.jobs.notice.FieldHistory;
import io.tidewater.jobs.table.SchemaFit;
import io.tidewater.jobs.table.access.Outages;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.evolution.Evolution;
import io.tidewater.operators.format.internal.evolution.FieldsSeen;
import io.tidewater.sinks.EvolvedRows;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.streams.internal.table.RequiredValues;
import io.tidewater.streams.internal.table.RowGuard;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adds and widens a table's columns for a running job. Each change is committed against the schema
 * it was worked out from, so of two readers that meet a new field one adds it and the other finds
 * it.
 *
 * @param fixed columns whose types the job relies on
 */
public record TableEvolution(
    TableAccess table, RowColumns declared, Set<String> fixed, int maxAddedColumns)
    implements Evolution {
  /** The table property that counts the columns which records have added. */
  private static final String ADDED = "tidewater.added-columns";

  private static final Logger LOG = LoggerFactory.getLogger(TableEvolution.class);

  @Override
  public Version read(List<Column> wanted) throws BadValueException, UnavailableException {
    Schema rows = NewNames.schemaOf(declared.shape(), wanted);
    try {
      return table.with(
          now ->
              new Seen(
                  this,
                  now.schema(),
                  now.properties(),
                  StoredTypes.userColumns(TableColumns.of(now, rows).known(), declared.shape())));
    } catch (RuntimeException e) {
      throw unavailable(e);
    }
  }

  @Override
  public void note(FieldsSeen seen) throws UnavailableException {
    // A backfill's rows say nothing of the source's columns.
    if (seen.topic().startsWith(ProgressKeys.BACKFILL_TOPIC_PREFIX)) {
      return;
    }
    try {
      table.with(
          now -> {
            FieldHistory.note(now, seen);
            return seen;
          });
    } catch (RuntimeException e) {
      throw unavailable(e);
    }
  }

  private record Seen(
      TableEvolution evolution,
      Schema schema,
      Map<String, String> properties,
      ColumnType.Struct columns)
      implements Version {
    @Override
    public Step plan(RowShape shape) throws BadValueException {
      Schema rows = NewNames.schemaOf(evolution.declared.shape(), shape);
      SchemaFit fit =
          new SchemaFit(
              rows,
              new TableColumns(schema, properties, rows).known(),
              schema,
              new SchemaFit.Leeway(name -> true, evolution.fixed::contains));
      if (!fit.differences().isEmpty()) {
        throw new BadValueException(String.join("; ", fit.differences()));
      }
      boolean gainsExtra =
          shape.unknownFields() == RowShape.UnknownFields.KEEP
              && schema.findField(SystemColumns.EXTRA.name()) == null;
      int ofRecord = Math.max(0, fit.addedFields() - (gainsExtra ? 1 : 0));
      int added = PropertyUtil.propertyAsInt(properties, ADDED, 0) + ofRecord;
      if (ofRecord > 0 && added > evolution.maxAddedColumns) {
        throw new BadValueException(
            "to %s would take the table past max-added-columns (%d)"
                .formatted(fit.changes().get(0), evolution.maxAddedColumns));
      }
      return () -> evolution.take(this, rows, fit, added);
    }
  }

  private Optional<Arrangement> take(Seen seen, Schema rows, SchemaFit fit, int added)
      throws BadValueException, UnavailableException {
    try {
      return table.with(
          now -> {
            Transaction change = now.newTransaction();
            if (change.table().schema().schemaId() != seen.schema.schemaId()) {
              return Optional.empty();
            }
            Arrangement arrangement = prepare(change, rows, fit);
            Map<String, String> names = TableColumns.of(change.table(), rows).nameProperties();
            if (!fit.changes().isEmpty()
                || !now.properties().entrySet().containsAll(names.entrySet())) {
              UpdateProperties update = change.updateProperties();
              names.forEach(update::set);
              update.set(ADDED, Integer.toString(added)).commit();
              change.commitTransaction();
              fit.changes().forEach(each -> LOG.info("Table {}: {}", now.name(), each));
            }
            return Optional.of(arrangement);
          });
    } catch (CommitFailedException overtaken) {
      return Optional.empty();
    } catch (Refused e) {
      throw new BadValueException("the table cannot be changed to hold it: " + e.getMessage());
    } catch (RuntimeException e) {
      throw unavailable(e);
    }
  }

  /** Touches only the transaction, so whatever fails here would fail again. */
  private Arrangement prepare(Transaction change, Schema rows, SchemaFit fit) {
    try {
      fit.applyTo(change);
      Table changed = change.table();
      Schema given = TableColumns.of(changed, rows).identified();
      EvolvedRows evolved = new EvolvedRows(given, declared.schema(), changed.schema());
      for (int id : TypeUtil.indexById(given.asStruct()).keySet()) {
        if (evolved.columns().findField(id) == null) {
          throw new IllegalArgumentException(
              "its column "
                  + given.findColumnName(id)
                  + " is required, or has required parts; declare it under columns");
        }
      }
      return new Evolved(
          evolved,
          changed.schema().schemaId(),
          defaults(given, evolved),
          new RequiredValues(given),
          RowGuard.of(changed.spec(), evolved.columns()),
          declared.shape().isPartial() ? new EvolvedAbsence(given, evolved) : null);
    } catch (IllegalArgumentException | IllegalStateException | ValidationException e) {
      throw new Refused(e);
    }
  }

  /** A record without the field gets the same whether or not its reader has met the column. */
  private Map<Integer, Object> defaults(Schema given, EvolvedRows evolved) {
    Map<Integer, Object> defaults = new HashMap<>();
    for (int i = 0; i < given.columns().size(); i++) {
      int position = i;
      NestedField column = given.columns().get(i);
      if (declared.schema().findField(column.fieldId()) == null
          && !column.name().equals(SystemColumns.EXTRA.name())) {
        evolved.writeDefault(i).ifPresent(value -> defaults.put(position, value));
      }
    }
    return defaults;
  }

  private record Evolved(
      EvolvedRows evolved,
      int schema,
      Map<Integer, Object> defaults,
      RequiredValues required,
      RowGuard guard,
      @Nullable EvolvedAbsence absence)
      implements Arrangement {
    @Override
    public Decoded.Row arrange(Decoded.Row row) throws BadValueException {
      required.check(row);
      RowData arranged = evolved.arrange(row.row());
      guard.checkPartition(arranged);
      return new Decoded.Row(
              arranged,
              row.eventTime(),
              schema,
              row.unchanged().isEmpty()
                  ? List.of()
                  : row.unchanged().stream().map(evolved::position).toList())
          .lacking(
              absence != null
                  ? absence.of(row)
                  : row.absent().isEmpty()
                      ? List.of()
                      : row.absent().stream().map(evolved::position).toList());
    }
  }

  private UnavailableException unavailable(RuntimeException cause) {
    Outages.rethrowIfLasting(cause);
    LOG.warn("Could not evolve table {}", table, cause);
    return new UnavailableException(
        "The columns of table " + table + " cannot be read or changed", cause);
  }

  private static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refused(RuntimeException cause) {
      super(cause.getMessage(), cause);
    }
  }
}
