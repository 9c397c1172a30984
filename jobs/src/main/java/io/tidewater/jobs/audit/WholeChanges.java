package io.tidewater.jobs.audit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.audit.rows.RowAudit;
import io.tidewater.jobs.audit.scratch.ScratchDatabase;
import io.tidewater.jobs.audit.scratch.SortedGroups;
import io.tidewater.jobs.audit.values.ExtraColumnText;
import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.RowVersion;
import io.tidewater.jobs.audit.values.SortKey;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.History;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.read.ValueVersions;
import io.tidewater.streams.internal.table.KeyAndOrder;
import java.io.IOException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Reads a history's changes. A value that one left out as unchanged is that of the change before it
 * by version, whichever value it is stored with.
 */
final class WholeChanges {
  /** The cell that has a change's own version while it is sorted. No field has this id. */
  private static final int VERSION = -1;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Carrier(TextRow row, byte[] version) {}

  private final Table changes;
  private final Schema known;
  private final RowShape shape;
  private final ScratchDatabase scratch;
  private final NestedField kind;
  private final @Nullable NestedField extra;

  /** Takes the table's columns under the pipeline's names. */
  WholeChanges(Table changes, Schema known, RowShape shape, ScratchDatabase scratch) {
    this.changes = changes;
    this.known = known;
    this.shape = shape;
    this.scratch = scratch;
    this.kind = RowKeys.column(known, History.CHANGE);
    this.extra = known.asStruct().field(SystemColumns.EXTRA.name());
  }

  void forEach(Consumer<TextRow> whole) throws IOException {
    Schema schema = changes.schema();
    NestedField stored = VersionsColumn.in(schema);
    if (stored == null) {
      RowAudit.scan(changes, whole);
      return;
    }
    List<String> order =
        RowKeys.columns(known, List.of(KeyAndOrder.version(shape))).stream()
            .map(column -> schema.findField(column.fieldId()).name())
            .toList();
    var versions = new ValueVersions(changes.name(), schema, order);
    List<NestedField> key = RowKeys.columns(known, shape.key());
    SortedGroups byVersion = scratch.newSortedGroups();
    try (CloseableIterable<Record> all = IcebergGenerics.read(changes).build()) {
      for (Record record : all) {
        TextRow change = TextRow.of(schema, record, schema);
        if (History.DELETE.equals(change.get(kind)) || History.TOMBSTONE.equals(change.get(kind))) {
          whole.accept(change);
        } else {
          byte[] version = versions.of(record);
          change.texts().put(VERSION, HexFormat.of().formatHex(version));
          byVersion.put(
              new SortKey().columns(key, change).toBytes(),
              version,
              new RowVersion(RowVersion.Kind.ROW, RowVersion.Fate.APPLIED, change).toBytes());
        }
      }
    }
    byVersion.forEachGroup(group -> new OfKey(versions, stored, whole));
  }

  private final class OfKey implements SortedGroups.Group {
    private final ValueVersions versions;
    private final NestedField stored;
    private final Consumer<TextRow> whole;
    private final Map<Integer, Carrier> newest = new HashMap<>();

    OfKey(ValueVersions versions, NestedField stored, Consumer<TextRow> whole) {
      this.versions = versions;
      this.stored = stored;
      this.whole = whole;
    }

    @Override
    public void add(byte[] value) {
      TextRow change = RowVersion.from(value).cells();
      byte[] own = HexFormat.of().parseHex(Objects.requireNonNull(change.texts().remove(VERSION)));
      String text = change.get(stored);
      Map<Integer, byte[]> older =
          text == null ? Map.of() : versions.ofOlderValues(HexFormat.of().parseHex(text));
      for (NestedField column : known.columns()) {
        byte[] kept = older.get(column.fieldId());
        Carrier earlier = newest.get(column.fieldId());
        boolean hasValue = change.get(column) != null || !inExtra(column, change).isEmpty();
        // A newer value than that is from a change of the same instant, which has no row.
        if (kept != null
            && earlier != null
            && (!hasValue || ValueVersions.compare(earlier.version, kept) >= 0)) {
          take(column, earlier.row, change);
        } else {
          newest.put(column.fieldId(), new Carrier(change, kept == null ? own : kept));
        }
      }
      whole.accept(change);
    }

    @Override
    public void end() {}
  }

  private void take(NestedField column, TextRow from, TextRow into) {
    for (int id : TypeUtil.indexById(Types.StructType.of(column)).keySet()) {
      into.texts().compute(id, (same, own) -> from.texts().get(id));
    }
    if (extra != null && !inExtra(column, from).equals(inExtra(column, into))) {
      ObjectNode fields = ExtraColumnText.fields(into.get(extra));
      fields.remove(inExtra(column, into).propertyStream().map(Map.Entry::getKey).toList());
      fields.setAll(inExtra(column, from));
      into.texts()
          .compute(extra.fieldId(), (id, own) -> fields.isEmpty() ? null : fields.toString());
    }
  }

  private ObjectNode inExtra(NestedField column, TextRow row) {
    return ExtraColumnText.of(List.of(column.name()), extra == null ? null : row.get(extra));
  }
}
