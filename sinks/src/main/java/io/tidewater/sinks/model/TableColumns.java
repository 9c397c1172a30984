package io.tidewater.sinks.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tidewater.sinks.internal.schema.ColumnMatcher;
import io.tidewater.sinks.internal.schema.RowTypes;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A table's columns as a job knows them. Another engine may rename a column, so the table records
 * the names under which each field id was written, and a job that uses an old name keeps its
 * column.
 */
public final class TableColumns {
  /**
   * The table property with those names, as {@code id:name} pairs separated by commas and
   * URL-encoded.
   */
  public static final String NAMES = "tidewater.field-names";

  private final Map<Integer, Set<String>> names = new TreeMap<>();
  private final Schema wanted;
  private final Schema known;

  /**
   * Matches a job's columns with a table's.
   *
   * @param wanted of which only the names count
   */
  public TableColumns(Schema table, Map<String, String> properties, Schema wanted) {
    for (String pair : LongProperty.read(properties, NAMES).split(",", -1)) {
      if (pair.matches("\\d{1,9}:.+")) {
        int colon = pair.indexOf(':');
        namesOf(Integer.parseInt(pair.substring(0, colon)))
            .add(URLDecoder.decode(pair.substring(colon + 1), UTF_8));
      }
    }
    names.keySet().removeIf(id -> table.findField(id) == null);
    this.wanted = wanted;
    this.known =
        new Schema(
            rename(table.asStruct(), wanted.asStruct()).fields(), table.identifierFieldIds());
  }

  /** The same, for the table as it was last refreshed. */
  public static TableColumns of(Table table, Schema wanted) {
    return new TableColumns(table.schema(), table.properties(), wanted);
  }

  /**
   * The table's schema, with each field under the name that the job wants it by, or last wrote it
   * by.
   */
  public Schema known() {
    return known;
  }

  /**
   * The wanted columns with the table's field ids.
   *
   * @throws IllegalArgumentException if the table lacks one, or has it in a type that is not the
   *     same or wider
   */
  public Schema identified() {
    return ColumnMatcher.of(wanted, known, TypeUtil::isPromotionAllowed);
  }

  /** The value of {@link #NAMES} that also records the wanted columns. */
  public String names() {
    return names.entrySet().stream()
        .flatMap(
            field ->
                field.getValue().stream()
                    .map(name -> field.getKey() + ":" + URLEncoder.encode(name, UTF_8)))
        .collect(joining(","));
  }

  /** The same as table properties, of which a wide table needs several. */
  public Map<String, String> nameProperties() {
    return LongProperty.split(NAMES, names());
  }

  private Types.StructType rename(Types.StructType table, Types.StructType wanted) {
    Map<Integer, NestedField> bound = bind(table, wanted);
    Set<String> taken = new HashSet<>();
    bound.forEach(
        (id, field) -> {
          taken.add(field.name());
          table
              .fields()
              .forEach(
                  sibling ->
                      namesOf(sibling.fieldId())
                          .removeIf(name -> sibling.fieldId() != id && name.equals(field.name())));
          namesOf(id).add(field.name());
        });
    Map<Integer, String> others = new HashMap<>();
    // Fields that were written choose first.
    table.fields().stream()
        .filter(field -> !bound.containsKey(field.fieldId()))
        .sorted(Comparator.comparing(field -> namesOf(field.fieldId()).isEmpty()))
        .forEachOrdered(
            field -> {
              String name =
                  namesOf(field.fieldId()).stream().reduce(field.name(), (earlier, later) -> later);
              while (!taken.add(name)) {
                name += "_";
              }
              others.put(field.fieldId(), name);
            });
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : table.fields()) {
      NestedField match = bound.get(field.fieldId());
      NestedField renamed =
          match == null
              ? RowTypes.field(
                  field,
                  others.getOrDefault(field.fieldId(), ""),
                  rename(field.type(), Types.StructType.of()))
              : RowTypes.field(field, match.name(), rename(field.type(), match.type()));
      fields.add(RowTypes.withDefaultsOf(field, renamed));
    }
    return Types.StructType.of(fields);
  }

  private Type rename(Type table, Type wanted) {
    if (table.isStructType()) {
      return rename(
          table.asStructType(),
          wanted.isStructType() ? wanted.asStructType() : Types.StructType.of());
    }
    if (table.isListType()) {
      Types.ListType list = table.asListType();
      return RowTypes.listLike(
          list,
          rename(
              list.elementType(),
              wanted.isListType() ? wanted.asListType().elementType() : Types.StructType.of()));
    }
    if (table.isMapType()) {
      Types.MapType map = table.asMapType();
      return RowTypes.mapLike(
          map,
          map.keyType(),
          rename(
              map.valueType(),
              wanted.isMapType() ? wanted.asMapType().valueType() : Types.StructType.of()));
    }
    return table;
  }

  /**
   * The wanted field for each of the table's that has one: by recorded name first, then by today's.
   */
  private Map<Integer, NestedField> bind(Types.StructType table, Types.StructType wanted) {
    Map<String, NestedField> recorded = new HashMap<>();
    table
        .fields()
        .forEach(field -> namesOf(field.fieldId()).forEach(name -> recorded.put(name, field)));
    Map<Integer, NestedField> bound = new HashMap<>();
    for (NestedField field : wanted.fields()) {
      NestedField stored = recorded.get(field.name());
      if (stored != null) {
        bound.putIfAbsent(stored.fieldId(), field);
      }
    }
    Set<NestedField> placed = new HashSet<>(bound.values());
    for (NestedField field : wanted.fields()) {
      NestedField stored = table.field(field.name());
      if (stored != null && !placed.contains(field)) {
        bound.putIfAbsent(stored.fieldId(), field);
      }
    }
    return bound;
  }

  private Set<String> namesOf(int id) {
    return names.computeIfAbsent(id, unused -> new LinkedHashSet<>());
  }
}
