package io.tidewater.sinks.internal.history;

import static io.tidewater.sinks.internal.settings.HistorySettings.CHANGE;
import static io.tidewater.sinks.internal.settings.HistorySettings.CHANGED_AT;
import static io.tidewater.sinks.internal.settings.HistorySettings.IS_CURRENT;
import static io.tidewater.sinks.internal.settings.HistorySettings.VALID_FROM;
import static io.tidewater.sinks.internal.settings.HistorySettings.VALID_TO;

import io.tidewater.sinks.internal.schema.EvolvedColumns;
import io.tidewater.sinks.internal.schema.ExtraFields;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.internal.settings.HistorySettings;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.model.VersionsColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Lines the columns of a history up with those of its changes.
 *
 * @param rows the history's, with its field ids
 * @param ofChanges reads a change in the same form, with its time as {@code valid_from} and with
 *     its kind after the last column, and then any versions of its older values
 * @param trackedInExtra the columns whose fields in {@code _extra} are tracked too
 */
record HistoryColumns(
    Schema rows,
    Schema ofChanges,
    List<String> key,
    List<String> orderBy,
    List<Integer> tracked,
    List<String> trackedInExtra,
    boolean deletesYield) {
  /** Above the id of any column, so that a file seems to lack it. */
  private static final int NOT_IN_CHANGES = 1_000_000_000;

  /** First gives the history the columns and the wider types that the changes have gained. */
  static HistoryColumns align(
      Table history, Table changes, SinkLayout layout, HistorySettings settings) {
    Schema source = EvolvedColumns.of(layout.rows(), changes.schema());
    Schema wanted = wanted(source);
    grow(history, wanted);
    Schema identified = TableColumns.of(history, wanted).identified();
    Schema rows = EvolvedColumns.of(identified, history.schema());

    Map<Integer, Integer> sourceIds = new HashMap<>();
    pair(identified.asStruct(), wanted.asStruct(), sourceIds);
    List<NestedField> ofChanges = new ArrayList<>();
    TypeUtil.assignIds(rows.asStruct(), id -> sourceIds.getOrDefault(id, NOT_IN_CHANGES + id))
        .asStructType()
        .fields()
        .forEach(field -> ofChanges.add(inChanges(field)));
    ofChanges.add(column(source, CHANGE));
    Optional.ofNullable(VersionsColumn.in(changes.schema())).ifPresent(ofChanges::add);

    List<String> key = layout.key().stream().filter(name -> !name.equals(CHANGED_AT)).toList();
    List<String> tracked =
        settings.track().isEmpty()
            ? source.columns().stream()
                .map(NestedField::name)
                .filter(
                    name ->
                        !name.equals(CHANGE)
                            && !name.equals(CHANGED_AT)
                            && !settings.untracked().contains(name))
                .toList()
            : settings.track();
    return new HistoryColumns(
        rows,
        new Schema(ofChanges),
        key,
        layout.orderBy().stream().map(name -> name.equals(CHANGED_AT) ? VALID_FROM : name).toList(),
        tracked.stream().map(name -> SinkLayout.position(rows, name)).toList(),
        settings.tracksExtra() && ExtraFields.columnIn(rows) != null ? tracked : List.of(),
        settings.deletesYield());
  }

  /** Whether a change may have left a value out as unchanged. */
  boolean mayKeepValues() {
    return VersionsColumn.in(ofChanges) != null;
  }

  /** Whether what a change means depends on all changes of its key before it. */
  boolean needsWholeKeys() {
    return deletesYield || mayKeepValues();
  }

  int position(String name) {
    return SinkLayout.position(rows, name);
  }

  /** The key, and then these columns. */
  Schema keyAnd(Schema form, String... names) {
    return new Schema(
        Stream.concat(key.stream(), Stream.of(names)).map(name -> column(form, name)).toList());
  }

  static NestedField column(Schema schema, String name) {
    return schema.columns().get(SinkLayout.position(schema, name));
  }

  /** A column that only the history has reads as its write default. */
  private static NestedField inChanges(NestedField field) {
    return field.fieldId() < NOT_IN_CHANGES
        ? field.asOptional()
        : NestedField.from(field)
            .asOptional()
            .withInitialDefault(field.writeDefaultLiteral())
            .build();
  }

  /** The history's columns, with the field ids of the changes. */
  private static Schema wanted(Schema source) {
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : source.columns()) {
      if (!field.name().equals(CHANGE)) {
        fields.add(
            field.name().equals(CHANGED_AT)
                ? RowTypes.field(field, VALID_FROM, field.type())
                : field);
      }
    }
    fields.add(NestedField.optional(NOT_IN_CHANGES - 1, VALID_TO, Types.TimestampType.withZone()));
    fields.add(NestedField.optional(NOT_IN_CHANGES - 2, IS_CURRENT, Types.BooleanType.get()));
    return new Schema(fields);
  }

  private static void grow(Table history, Schema wanted) {
    Types.StructType known = TableColumns.of(history, wanted).known().asStruct();
    List<NestedField> lacking = new ArrayList<>();
    for (NestedField field : wanted.columns()) {
      NestedField stored = known.field(field.name());
      if (stored == null || !holds(stored.type(), field.type())) {
        String name =
            stored == null ? field.name() : history.schema().findField(stored.fieldId()).name();
        NestedField named = RowTypes.field(field, name, field.type());
        lacking.add(
            stored != null && stored.isRequired() ? named.asRequired() : named.asOptional());
      }
    }
    if (!lacking.isEmpty()) {
      Transaction change = history.newTransaction();
      change.updateSchema().unionByNameWith(new Schema(lacking)).commit();
      UpdateProperties update = change.updateProperties();
      TableColumns.of(change.table(), wanted).nameProperties().forEach(update::set);
      update.commit();
      change.commitTransaction();
    }
  }

  private static boolean holds(Type stored, Type given) {
    if (!given.isNestedType() || !stored.isNestedType()) {
      return stored.equals(given)
          || (stored.isPrimitiveType()
              && TypeUtil.isPromotionAllowed(given, stored.asPrimitiveType()));
    }
    Types.StructType parts = Types.StructType.of(stored.asNestedType().fields());
    return given.asNestedType().fields().stream()
        .allMatch(
            field ->
                parts.field(field.name()) != null
                    && holds(parts.fieldType(field.name()), field.type()));
  }

  /** Maps the ids of one type to those of another of the same shape. */
  private static void pair(Type one, Type other, Map<Integer, Integer> ids) {
    if (one.isNestedType()) {
      List<NestedField> others = other.asNestedType().fields();
      for (int i = 0; i < others.size(); i++) {
        NestedField field = one.asNestedType().fields().get(i);
        ids.put(field.fieldId(), others.get(i).fieldId());
        pair(field.type(), others.get(i).type(), ids);
      }
    }
  }
}
