package io.tidewater.sinks.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.internal.ConflictException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;

/**
 * What a view's table holds, as its properties say. While the view is rebuilt for another query,
 * they also have the {@link Next} definition.
 *
 * @param key empty if the view may have equal rows
 */
public record ViewDefinition(String query, List<String> key) {
  /** The names of the columns that only the view's job needs begin with this. */
  public static final String HIDDEN = "_view_";

  /** The column that the sink keys a view by. */
  public static final String KEY_COLUMN = HIDDEN + "key";

  /** The topic whose epoch is the view's generation, and whose offset is its step. */
  public static final String STEPS = "view";

  /** The property with the name of the pipeline that keeps the view. */
  public static final String PIPELINE = "tidewater.view.v1.pipeline";

  private static final String QUERY = "tidewater.view.v1.query";
  private static final String KEY = "tidewater.key";
  private static final String NEXT = "tidewater.view.v1.next.";
  private static final String COLUMNS_SINCE = "tidewater.view.v1.columns-since";

  /**
   * The definition that takes effect in the commit that brings a generation's rows to {@code main}.
   *
   * @param columns the table's columns from then on, in their order: each field id with its name
   */
  public record Next(ViewDefinition definition, Map<Integer, String> columns, int generation) {
    /** Empty unless the view awaits a rebuild. */
    public static Optional<Next> in(Map<String, String> properties) {
      String generation = properties.get(NEXT + "generation");
      if (generation == null) {
        return Optional.empty();
      }
      Map<Integer, String> columns = new LinkedHashMap<>();
      for (String column : decode(LongProperty.read(properties, NEXT + "columns"))) {
        int colon = column.indexOf(':');
        columns.put(Integer.valueOf(column.substring(0, colon)), column.substring(colon + 1));
      }
      return Optional.of(
          new Next(
              new ViewDefinition(
                  LongProperty.read(properties, NEXT + "query").strip(),
                  decode(properties.getOrDefault(NEXT + "key", ""))),
              columns,
              Integer.parseInt(generation)));
    }

    /** The properties of a table that announce one, or only serve it. */
    public static Set<String> namesAmong(Map<String, String> properties) {
      return properties.keySet().stream()
          .filter(name -> name.startsWith(NEXT) || name.startsWith(TableColumns.NAMES))
          .collect(Collectors.toSet());
    }

    /** The properties that announce it, and that lead the job to its hidden columns. */
    public Map<String, String> properties() {
      List<String> named = new ArrayList<>();
      List<String> recorded = new ArrayList<>();
      columns.forEach(
          (id, name) -> {
            named.add(id + ":" + name);
            recorded.add(id + ":" + URLEncoder.encode(name, UTF_8));
          });
      Map<String, String> properties = new HashMap<>(text(NEXT + "query", definition.query));
      properties.putAll(LongProperty.split(NEXT + "columns", encode(named)));
      properties.putAll(LongProperty.split(TableColumns.NAMES, String.join(",", recorded)));
      properties.put(NEXT + "key", encode(definition.key));
      properties.put(NEXT + "generation", Integer.toString(generation));
      return properties;
    }

    /**
     * The table once this has taken effect.
     *
     * @param sequence that of the first snapshot with the new rows
     */
    public TableMetadata applyTo(TableMetadata table, long sequence) {
      List<NestedField> fields = new ArrayList<>();
      columns.forEach(
          (id, name) -> {
            NestedField field = table.schema().asStruct().field(id);
            if (field == null) {
              throw ConflictException.of(
                  "Another engine dropped the view's new column %s during its rebuild. Start the job again."
                      .formatted(name));
            }
            fields.add(NestedField.from(field).withName(name).build());
          });
      Set<String> outdated = new HashSet<>(namesAmong(table.properties()));
      outdated.add(KEY);
      Map<String, String> properties = new HashMap<>(definition.properties());
      outdated.removeAll(properties.keySet());
      TableMetadata.Builder changed = TableMetadata.buildFrom(table);
      if (!fields.equals(table.schema().columns())) {
        changed.setCurrentSchema(new Schema(fields), table.lastColumnId());
      }
      if (!fields.equals(table.schema().columns())
          || !Objects.equals(properties.get(KEY), table.properties().get(KEY))) {
        properties.put(COLUMNS_SINCE, Long.toString(sequence));
      }
      return changed.removeProperties(outdated).setProperties(properties).build();
    }
  }

  /** Empty if the table is no view. */
  public static Optional<ViewDefinition> in(Map<String, String> properties) {
    return properties.containsKey(QUERY)
        ? Optional.of(
            new ViewDefinition(
                LongProperty.read(properties, QUERY).strip(),
                decode(properties.getOrDefault(KEY, ""))))
        : Optional.empty();
  }

  /** Whether a column of a table is one that a view keeps from its readers. */
  public static boolean hides(Types.StructType table, NestedField column) {
    return column.name().startsWith(HIDDEN) && table.field(KEY_COLUMN) != null;
  }

  /** A table's columns, without those. */
  public static Schema shown(Schema table) {
    return table.asStruct().field(KEY_COLUMN) == null
        ? table
        : new Schema(
            table.columns().stream().filter(column -> !hides(table.asStruct(), column)).toList());
  }

  /**
   * Whether the snapshot is from before a change of the query gave the view other columns, or
   * another key.
   */
  public static boolean hadOtherColumns(Table table, Snapshot snapshot) {
    return snapshot.sequenceNumber()
        < PropertyUtil.propertyAsLong(table.properties(), COLUMNS_SINCE, 0);
  }

  /** The properties of a table that holds this. */
  public Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>(text(QUERY, query));
    if (!key.isEmpty()) {
      properties.put(KEY, encode(key));
    }
    return properties;
  }

  private static Map<String, String> text(String name, String query) {
    return LongProperty.split(name, query.endsWith("\\") ? query + " " : query);
  }

  private static String encode(List<String> names) {
    return names.stream()
        .map(name -> URLEncoder.encode(name, UTF_8))
        .collect(Collectors.joining(","));
  }

  private static List<String> decode(String names) {
    return names.isEmpty()
        ? List.of()
        : Stream.of(names.split(",", -1)).map(name -> URLDecoder.decode(name, UTF_8)).toList();
  }
}
