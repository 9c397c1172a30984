package io.tidewater.jobs.audit.rows;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.jobs.audit.report.TableFindings;
import io.tidewater.jobs.audit.values.ExtraColumnText;
import io.tidewater.jobs.audit.values.RecordOrigin;
import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.jobs.changelog.ColumnsAddedOnUpgrade;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.model.VersionsColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Compares a stored row with its record, allowing for columns that have changed since it was
 * written.
 */
final class RowComparison {

  private final Table table;
  private final Schema declared;
  private final Schema written;
  private final RowKeys keys;
  private final @Nullable NestedField extra;

  /** Whether only misfits go to {@code _extra} now, though unknown fields may have once. */
  private final boolean isExtraOnDemand;

  private final boolean wasMadeWithExtra;
  private final Set<Integer> compared = new TreeSet<>();
  private final List<String> notCompared = new ArrayList<>();

  /**
   * For each field that the file gained later, the first offset in each partition that filled it.
   */
  private final Map<Integer, Map<RecordOrigin.Log, Long>> filledFrom = new HashMap<>();

  private long olderRows;

  /** The fields that a record may leave to a default, which may since have changed. */
  private final Set<Integer> defaulted = new TreeSet<>();

  /** The columns that rows of an earlier release lack. */
  private final List<String> laterColumns;

  private final Map<String, Integer> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** Null unless a row may hold values of several records. */
  private final @Nullable LaterMergedColumns merged;

  RowComparison(Pipeline pipeline, Table table, Schema declared, RowKeys keys) {
    this.table = table;
    this.declared = declared;
    this.written = TableColumns.of(table, new Schema()).known();
    this.keys = keys;
    this.laterColumns = ColumnsAddedOnUpgrade.of(pipeline);

    Schema first =
        Collections.min(table.schemas().values(), Comparator.comparingInt(Schema::schemaId));
    boolean isMerged = !PartialFold.columnsOf(pipeline, table).isEmpty();
    boolean recordsAdd = pipeline.target().rows().unknownFields() == RowShape.UnknownFields.ADD;
    boolean fileDeclares = pipeline.target().evolution().columns() == Pipeline.ColumnOrigin.FILE;
    NestedField kept = declared.asStruct().field(SystemColumns.EXTRA.name());
    NestedField undeclared =
        kept == null ? table.schema().findField(SystemColumns.EXTRA.name()) : null;
    this.isExtraOnDemand = undeclared != null && pipeline.target().infersTypes();
    this.extra = isExtraOnDemand ? undeclared : kept;
    this.wasMadeWithExtra = extra != null && first.findField(extra.fieldId()) != null;
    for (NestedField field :
        new TreeMap<>(TypeUtil.indexById(VersionsColumn.without(table.schema()).asStruct()))
            .values()) {
      int id = field.fieldId();
      boolean isDeclared = declared.findField(id) != null;
      if ((isMerged || !(isDeclared && fileDeclares)) && hasHadDefault(table, id)) {
        defaulted.add(id);
      }
      if (isExtraOnDemand && field.equals(extra)) {
        compared.add(id);
      } else if (!isDeclared && !recordsAdd) {
        notCompared.add(table.schema().findColumnName(id));
      } else if (isDeclared
          || !field.type().isNestedType()
          || pipeline.source().format().encoding().isTyped()) {
        // Otherwise only its parts count: an empty value is null until a reader has met its column.
        compared.add(id);
        boolean isKafkas = SystemColumns.TIE_BREAKERS.contains(table.schema().findColumnName(id));
        if (first.findField(id) == null
            && !isKafkas
            && (isDeclared ? fileDeclares : undeclared != null)) {
          filledFrom.put(id, new HashMap<>());
        }
      }
    }
    for (NestedField column : VersionsColumn.without(table.schema()).columns()) {
      namesOf(column.fieldId()).forEach(name -> byName.put(name, column.fieldId()));
    }
    this.merged =
        isMerged
            ? new LaterMergedColumns(pipeline.target().rows(), written, filledFrom.keySet(), extra)
            : null;
  }

  /** Takes each stored row that the live job wrote in its turn, before any is compared. */
  void noteStored(RecordOrigin origin, TextRow row, BooleanSupplier wasInTurn) {
    filledFrom.forEach(
        (id, offsets) -> {
          if (row.texts().containsKey(id)
              && origin.offset() < offsets.getOrDefault(origin.log(), Long.MAX_VALUE)
              && wasInTurn.getAsBoolean()) {
            offsets.put(origin.log(), origin.offset());
          }
        });
  }

  List<TableFindings.Difference> between(TextRow expected, TextRow stored) {
    List<TableFindings.Difference> differences = new ArrayList<>();
    boolean isOlder = false;
    for (int id : compared) {
      String wanted = expected.texts().get(id);
      String found = stored.texts().get(id);
      if (Objects.equals(wanted, found) || (isExtra(id) && isSameExtra(wanted, found))) {
        continue;
      }
      if ((found == null
              && (predates(stored, id) || laterColumns.contains(table.schema().findColumnName(id))))
          || (wanted == null && defaulted.contains(id))
          || wasFloat(id, wanted, found)
          || isOlderExtra(id, wanted, stored)
          || (merged != null && merged.explain(id, wanted, stored))) {
        isOlder = true;
      } else {
        differences.add(
            new TableFindings.Difference(table.schema().findColumnName(id), wanted, found));
      }
    }
    olderRows += isOlder && differences.isEmpty() ? 1 : 0;
    return differences;
  }

  /** The field ids of a column and all its parts. */
  Set<Integer> partsOf(int column) {
    return TypeUtil.indexById(Types.StructType.of(table.schema().findField(column))).keySet();
  }

  /** Null unless the pipeline fills {@code _extra}. */
  @Nullable NestedField extra() {
    return extra;
  }

  /** The names that a column's field may have in {@code _extra}. */
  List<String> namesOf(int column) {
    return Stream.of(declared, written, table.schema())
        .map(schema -> schema.findColumnName(column))
        .filter(Objects::nonNull)
        .toList();
  }

  /** The field id of the column that has or had this name, in any letter case. */
  @Nullable Integer columnNamed(String name) {
    return byName.get(name);
  }

  /** The table's fields that the pipeline does not fill. */
  List<String> notCompared() {
    return notCompared;
  }

  /** The rows that passed only because they are from before a change of columns. */
  long olderRows() {
    return olderRows;
  }

  private static boolean hasHadDefault(Table table, int id) {
    return table.schemas().values().stream()
        .map(schema -> schema.findField(id))
        .anyMatch(
            field ->
                field != null && (field.writeDefault() != null || field.initialDefault() != null));
  }

  private boolean predates(TextRow stored, int id) {
    Map<RecordOrigin.Log, Long> offsets = filledFrom.get(id);
    RecordOrigin origin = keys.origin(stored);
    // A field that records added can only have been in _extra before.
    boolean mayBeOlder =
        declared.findField(id) != null || (extra != null && stored.get(extra) != null);
    return offsets != null
        && merged == null
        && mayBeOlder
        && origin != null
        && origin.offset() < offsets.getOrDefault(origin.log(), Long.MAX_VALUE);
  }

  private boolean wasFloat(int id, @Nullable String wanted, @Nullable String found) {
    if (wanted == null
        || found == null
        || !Types.DoubleType.get().equals(declared.findType(id))
        || table.schemas().values().stream()
            .noneMatch(old -> Types.FloatType.get().equals(old.findType(id)))) {
      return false;
    }
    Pattern number = Pattern.compile("(?<=^|=\")-?\\d+\\.\\d+(E-?\\d+)?");
    return found.equals(
        number.matcher(wanted).replaceAll(each -> Double.toString(Float.parseFloat(each.group()))));
  }

  /** A field moves out of {@code _extra} when it gets a column, and back when it loses it. */
  private boolean isOlderExtra(int id, @Nullable String wanted, TextRow stored) {
    if (!isExtra(id)) {
      return false;
    }
    JsonNode today = ExtraColumnText.fields(wanted);
    JsonNode then = ExtraColumnText.fields(stored.texts().get(id));
    boolean lacksColumn = filledFrom.keySet().stream().anyMatch(late -> predates(stored, late));
    boolean hasFormerColumn =
        notCompared.stream().anyMatch(name -> stored.get(table.schema().findField(name)) != null);
    return (isExtraOnDemand && wasMadeWithExtra && contains(then, today))
        || (lacksColumn && hasFormerColumn)
        || (lacksColumn && contains(then, today))
        || (hasFormerColumn && contains(today, then));
  }

  /** An empty value is a misfit only to a reader that has met its column. */
  private boolean isSameExtra(@Nullable String wanted, @Nullable String found) {
    return isExtraOnDemand
        ? ExtraColumnText.values(wanted).equals(ExtraColumnText.values(found))
        : ExtraColumnText.fields(wanted).equals(ExtraColumnText.fields(found));
  }

  private boolean isExtra(int id) {
    return extra != null && extra.fieldId() == id;
  }

  private static boolean contains(JsonNode whole, JsonNode part) {
    return (whole.isObject() && part.isObject())
        ? part.propertyStream()
            .allMatch(field -> contains(whole.path(field.getKey()), field.getValue()))
        : whole.equals(part);
  }
}
