package io.tidewater.sinks.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.RowDataWrapper;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types.NestedField;

/** Divides the keys between writers: by bucket if the table has them, else by a hash. */
public final class KeyOwnership {

  /**
   * Writers trust a file's name to say whose keys it holds. So raise this with any change to {@link
   * KeyEncoder}, {@link KeyHash} or this class that gives a key another owner.
   */
  private static final int VERSION = 1;

  private final SinkLayout layout;
  private final int writers;
  private final ToIntFunction<RowData> spread;
  private final String scheme;

  /** For rows of the given columns, which include the key. For use by one thread. */
  public KeyOwnership(SinkLayout whole, Schema columns, int writers) {
    this.layout = whole.guarded();
    this.writers = writers;
    SinkLayout.Bucket bucket = layout.bucket();
    this.spread = bucket == null ? byHash(layout, columns) : byBucket(bucket, columns);
    String division = bucket == null ? "hash" : bucket.transform() + bucket.fieldId();
    String description = VERSION + " " + layout.keyFieldIds() + " " + division + " " + writers;
    this.scheme =
        Long.toUnsignedString(KeyHash.of(description.getBytes(UTF_8)), Character.MAX_RADIX);
  }

  /** Stands for this division of the keys in file names. */
  public String scheme() {
    return scheme;
  }

  public int ownerOf(RowData row) {
    return writers == 1 ? 0 : spread.applyAsInt(row) % writers;
  }

  /** False if the file's name or partition shows that it has none of the writer's keys. */
  public boolean mayHoldKeysOf(int writer, DataFile file, PartitionSpec spec) {
    FileNames.Origin origin = FileNames.originOf(file.location());
    if (origin != null && origin.scheme().equals(scheme)) {
      return origin.share() == writer;
    }
    SinkLayout.Bucket bucket = layout.bucket();
    List<PartitionField> fields = spec.fields();
    for (int i = 0; bucket != null && i < fields.size(); i++) {
      if (bucket.is(fields.get(i))) {
        Integer number = file.partition().get(i, Integer.class);
        return (number == null ? 0 : number % writers) == writer;
      }
    }
    return true;
  }

  private static ToIntFunction<RowData> byHash(SinkLayout layout, Schema columns) {
    KeyEncoder keys = new KeyEncoder(columns, layout.key());
    // Mixed once more, so that a writer's keys still spread over all slots of its index.
    return row -> (int) (KeyHash.mix(KeyHash.of(keys.encode(row))) >>> 33);
  }

  private static ToIntFunction<RowData> byBucket(SinkLayout.Bucket bucket, Schema columns) {
    NestedField field = columns.findField(bucket.fieldId());
    int position = SinkLayout.position(columns, field.name());
    RowDataWrapper wrapper = new RowDataWrapper(RowTypes.rowType(columns), columns.asStruct());
    Function<Object, Integer> transform = Transforms.bucket(bucket.count()).bind(field.type());
    return row ->
        row.isNullAt(position) ? 0 : transform.apply(wrapper.wrap(row).get(position, Object.class));
  }
}
