package io.tidewater.jobs.protobuf;

import io.tidewater.jobs.table.access.Outages;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.format.internal.numbers.NumberedField;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;

/** Keeps the numbers, names and types of Protobuf's fields in a table's properties. */
public record TableNumbers(TableAccess table) implements NumberStore {
  /** Those that the table has now. They never change. */
  public static NumberStore asOf(Table table) {
    Map<String, String> properties = NumbersFormat.among(table.properties());
    return message -> NumbersFormat.read(properties, message);
  }

  @Override
  public Map<String, List<NumberedField>> read(String message) throws UnavailableException {
    return NumbersFormat.read(with(now -> NumbersFormat.among(now.properties())), message);
  }

  @Override
  public boolean replace(
      String subject, String message, List<NumberedField> read, List<NumberedField> fields)
      throws UnavailableException {
    return with(
        now -> {
          // An update of properties would try again by itself, over another reader's.
          TableOperations operations = ((HasTableOperations) now).operations();
          TableMetadata base = operations.refresh();
          if (!read.equals(fieldsIn(base, subject, message))) {
            return false;
          }
          try {
            operations.commit(
                base,
                TableMetadata.buildFrom(base)
                    .setProperties(NumbersFormat.properties(subject, message, fields))
                    .build());
          } catch (CommitFailedException overtaken) {
            return false;
          }
          // A REST catalog lets the later of two writers win.
          return fields.equals(fieldsIn(operations.refresh(), subject, message));
        });
  }

  private static List<NumberedField> fieldsIn(TableMetadata table, String subject, String message) {
    return NumbersFormat.read(table.properties(), message).getOrDefault(subject, List.of());
  }

  private <T> T with(Function<Table, T> work) throws UnavailableException {
    try {
      return table.with(work);
    } catch (RuntimeException e) {
      Outages.rethrowIfLasting(e);
      throw new UnavailableException(
          "The field numbers of table " + table + " cannot be read or changed", e);
    }
  }
}
