package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.flink.RowDataWrapper;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Keeps partitions that no row touches out of the index. This is safe only for partition fields
 * that are made from key columns, since a key can then be in no other partition. Buckets do not
 * count: all of them are always in use.
 */
final class ColdPartitions {

  /** A partition field made from a key column. */
  private record KeyField(int inPartition, int inRow, Function<Object, ?> transform) {}

  /** The files of one spec that agree in those fields. */
  private record Scope(int specId, List<@Nullable Object> values) {}

  private final SinkLayout layout;
  private final int coldAfterParts;
  private final RowDataWrapper wrapper;
  private final Map<Integer, List<KeyField>> keyFieldsBySpec = new HashMap<>();
  private final Map<Scope, Long> lastUsed = new HashMap<>();
  private final Map<Scope, List<DataFile>> setAside = new HashMap<>();

  ColdPartitions(SinkLayout layout, int coldAfterParts) {
    this.layout = layout;
    this.coldAfterParts = coldAfterParts;
    this.wrapper =
        new RowDataWrapper(RowTypes.rowType(layout.identity()), layout.identity().asStruct());
  }

  /** Lets unused partitions go cold, and gets ready to be shown every file again. */
  void reset(List<PartitionSpec> specs, long part) {
    setAside.clear();
    lastUsed.values().removeIf(used -> part - used > coldAfterParts);
    for (PartitionSpec spec : specs) {
      List<KeyField> fields = keyFields(spec);
      if (!fields.isEmpty()) {
        keyFieldsBySpec.put(spec.specId(), fields);
      }
    }
  }

  /** Keeps the file for {@link #warmUp} if it is in a cold partition, and says whether it is. */
  boolean setAsideIfCold(DataFile file) {
    List<KeyField> fields = keyFieldsBySpec.get(file.specId());
    if (fields == null) {
      return false;
    }
    Scope scope =
        scope(
            file.specId(), fields, field -> file.partition().get(field.inPartition, Object.class));
    if (lastUsed.containsKey(scope)) {
      return false;
    }
    setAside.computeIfAbsent(scope, unused -> new ArrayList<>()).add(file);
    return true;
  }

  /** Returns the files that were set aside and could hold the row's key, under any spec. */
  List<DataFile> warmUp(RowForm form, RowData row, long part) {
    if (keyFieldsBySpec.isEmpty()) {
      return List.of();
    }
    wrapper.wrap(form.identity(row));
    List<DataFile> files = new ArrayList<>();
    keyFieldsBySpec.forEach(
        (specId, fields) -> {
          Scope scope =
              scope(
                  specId,
                  fields,
                  field -> field.transform.apply(wrapper.get(field.inRow, Object.class)));
          lastUsed.put(scope, part);
          List<DataFile> cold = setAside.remove(scope);
          if (cold != null) {
            files.addAll(cold);
          }
        });
    return files;
  }

  private List<KeyField> keyFields(PartitionSpec spec) {
    List<KeyField> fields = new ArrayList<>();
    for (int i = 0; i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      if (layout.keyFieldIds().contains(field.sourceId())
          && !SinkLayout.isBucket(field)
          && !field.transform().isVoid()
          && !(field.transform() instanceof UnknownTransform)) {
        NestedField column = layout.identity().findField(field.sourceId());
        int inRow = SinkLayout.position(layout.identity(), column.name());
        fields.add(new KeyField(i, inRow, bind(field.transform(), column.type())));
      }
    }
    return fields;
  }

  @SuppressWarnings("unchecked") // A transform that is bound to a type takes that type's values.
  private static Function<Object, ?> bind(Transform<?, ?> transform, Type type) {
    return (Function<Object, ?>) transform.bind(type);
  }

  private static Scope scope(
      int specId, List<KeyField> fields, Function<KeyField, @Nullable Object> valueOf) {
    List<@Nullable Object> values = new ArrayList<>(fields.size());
    for (KeyField field : fields) {
      values.add(canonical(valueOf.apply(field)));
    }
    return new Scope(specId, values);
  }

  /** Manifests and rows spell some values with different classes. */
  private static @Nullable Object canonical(@Nullable Object value) {
    if (value instanceof Integer number) {
      return number.longValue();
    }
    if (value instanceof Float number) {
      return number.doubleValue();
    }
    if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    }
    return value instanceof CharSequence text ? text.toString() : value;
  }
}
