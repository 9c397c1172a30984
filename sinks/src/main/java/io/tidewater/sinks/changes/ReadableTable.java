package io.tidewater.sinks.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.internal.changes.FollowedTable;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.model.KeyProperties;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.model.VersionsColumn;
import java.io.Serializable;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A table as a reader of its changes finds it.
 *
 * @param columns all but those that only its writer needs
 * @param key the columns that its writer keeps unique; none if it only appends
 */
public record ReadableTable(String name, String uuid, Schema columns, List<String> key)
    implements Serializable {
  /** A view's own columns begin with this. */
  public static final String OF_VIEW = "_view_";

  /** The order of a table in which SQL keeps each key's last change. */
  public static final String SQL_VERSION = "_sql_version";

  /**
   * Takes the key from the property that Tidewater's jobs set, or else from the identifier fields.
   */
  public static ReadableTable of(String name, Table table) {
    Schema columns =
        new Schema(
            VersionsColumn.without(table.schema()).columns().stream()
                .filter(column -> !column.name().startsWith(OF_VIEW))
                .filter(column -> !column.name().equals(SQL_VERSION))
                .toList());
    return new ReadableTable(name, table.uuid().toString(), columns, keyOf(table, columns));
  }

  /** The same table, with only these of its columns. It keeps its key if it has all of that. */
  public ReadableTable select(List<String> names) {
    List<NestedField> chosen = new ArrayList<>();
    for (String each : names) {
      NestedField column = columns.asStruct().field(each);
      if (column == null) {
        throw new IllegalArgumentException("Table %s has no column %s".formatted(name, each));
      }
      chosen.add(column);
    }
    return new ReadableTable(
        name, uuid, new Schema(chosen), names.containsAll(key) ? key : List.of());
  }

  /** The same table, with another key. */
  public ReadableTable withKey(List<String> names) {
    var unused = select(names);
    return new ReadableTable(name, uuid, columns, List.copyOf(names));
  }

  /** The type of its rows, which is the one that the sink takes for these columns. */
  public RowType rowType() {
    return RowTypes.rowType(columns);
  }

  FollowedTable followed() {
    String described =
        columns.columns().stream()
            .map(each -> each.fieldId() + ":" + each.type())
            .toList()
            .toString();
    return new FollowedTable(
        name,
        uuid,
        UUID.nameUUIDFromBytes(described.getBytes(UTF_8)).toString(),
        columns.columns().stream().map(NestedField::fieldId).toList());
  }

  private static List<String> keyOf(Table table, Schema columns) {
    String stored = table.properties().getOrDefault(KeyProperties.KEY, "");
    // The property has the names that the columns were written under.
    Schema written = TableColumns.of(table, new Schema()).known();
    List<Integer> ids =
        stored.isEmpty()
            ? table.schema().identifierFieldIds().stream().sorted().toList()
            : Arrays.stream(stored.split(",", -1))
                .map(each -> written.asStruct().field(URLDecoder.decode(each, UTF_8)))
                .map(column -> column == null ? -1 : column.fieldId())
                .toList();
    List<String> names =
        ids.stream()
            .map(columns.asStruct()::field)
            .filter(Objects::nonNull)
            .map(NestedField::name)
            .toList();
    return names.size() == ids.size() ? names : List.of();
  }
}
