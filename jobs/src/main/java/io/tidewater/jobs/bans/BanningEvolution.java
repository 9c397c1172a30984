package io.tidewater.jobs.bans;

import io.tidewater.jobs.table.access.Outages;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.evolution.Evolution;
import io.tidewater.operators.format.internal.evolution.FieldsSeen;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.util.List;
import java.util.Optional;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.iceberg.Schema;

/** Gives a column that a record adds the bans of its name, before that record becomes a row. */
public record BanningEvolution(Evolution table, PipelineBans bans, String name, Schema declared)
    implements Evolution {
  @Override
  public Version read(List<Column> wanted) throws BadValueException, UnavailableException {
    Version version = table.read(wanted);
    return new Version() {
      @Override
      public ColumnType.Struct columns() {
        return version.columns();
      }

      @Override
      public Step plan(RowShape shape) throws BadValueException {
        Step step = version.plan(shape);
        return () -> {
          Optional<Arrangement> taken = step.take();
          if (taken.isPresent()) {
            impose(shape);
          }
          return taken;
        };
      }
    };
  }

  @Override
  public void note(FieldsSeen seen) throws UnavailableException {
    table.note(seen);
  }

  private void impose(RowShape shape) throws UnavailableException {
    try (OpenCatalog open = Catalogs.open(bans.connections().catalog())) {
      bans.imposeOn(open.catalog(), name, shape, declared)
          .ifPresent(
              refusal -> {
                throw refusal;
              });
    } catch (TableConflictException e) {
      throw new SuppressRestartsException(e);
    } catch (RuntimeException e) {
      Outages.rethrowIfLasting(e);
      throw new UnavailableException("The erased subjects of table " + name + " cannot be read", e);
    }
  }
}
