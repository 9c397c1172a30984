package io.tidewater.sinks.internal.merge;

import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.schema.RowTypes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.data.writer.BinaryWriter;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The {@link MergeRule} for a partial table's usual rows, from binary rows to a binary row with no
 * object for a value. It gives up on whatever else the rule has to weigh: a tie, a default, an
 * edit, a field of {@code _extra}. For use by one thread.
 */
public final class BinaryMerge {
  private static final int ABSENT = -1;

  /** A column's id, and the three numbers of a group if it has one to itself. */
  private static final int MAX_BYTES_AROUND_VERSION = 20;

  private interface Copier {
    void copy(BinaryRowData from, int position);
  }

  private final MergedColumns columns;
  private final Copier[] copiers;
  private final byte[][] versions;
  private final BinaryRowData[] sources;
  private final int[] positions;
  private final BinaryRowData result;
  private final BinaryRowWriter writer;
  private ByteBuffer listing = ByteBuffer.allocate(0);
  private byte[] version = VersionedRow.NEVER;
  private int versionBytes;
  private boolean isChanged;

  private BinaryMerge(MergedColumns columns) {
    int size = columns.size();
    this.columns = columns;
    this.versions = new byte[size][];
    this.sources = new BinaryRowData[size];
    this.positions = new int[size];
    this.result = new BinaryRowData(size + 1);
    this.writer = new BinaryRowWriter(result);
    this.copiers = new Copier[size];
    RowType type = RowTypes.rowType(columns.form().columns());
    Arrays.setAll(copiers, i -> copier(type.getTypeAt(i), i));
  }

  /** Null if no row of the table is a usual one. */
  public static @Nullable BinaryMerge of(MergedColumns columns) {
    return columns.isPartial()
            && IntStream.range(0, columns.size()).allMatch(i -> columns.blank(i) == null)
        ? new BinaryMerge(columns)
        : null;
  }

  /**
   * Where events of this form have each of the merged columns that they carry; null if a value must
   * be converted first.
   */
  public int @Nullable [] positionsIn(RowForm form, boolean[] carried) {
    int[] found = new int[carried.length];
    for (int i = 0; i < found.length; i++) {
      NestedField given = form.columns().findField(columns.get(i).fieldId());
      if (carried[i] && !given.type().equals(columns.get(i).type())) {
        return null;
      }
      found[i] = carried[i] ? form.columns().columns().indexOf(given) : ABSENT;
    }
    return found;
  }

  /** Begins with a key that has no row. */
  public void start() {
    Arrays.fill(versions, VersionedRow.NEVER);
    version = VersionedRow.NEVER;
    versionBytes = 0;
    isChanged = false;
  }

  /** Begins with a stored row that no other engine has written. False if it gives up. */
  public boolean start(BinaryRowData stored, byte[] own) {
    start();
    int size = versions.length;
    if (stored.isNullAt(size)) {
      return false;
    }
    byte[] listed = stored.getBinary(size);
    if (!StoredVersions.readPlain(listed, own, columns, versions)) {
      return false;
    }
    for (int i = 0; i < size; i++) {
      if (i == columns.extra()
          ? carries(i) || !stored.isNullAt(i)
          : !carries(i) && !stored.isNullAt(i)) {
        return false;
      }
      sources[i] = stored;
      positions[i] = i;
    }
    version = own;
    versionBytes = listed.length + own.length;
    return true;
  }

  /** Takes an event, which must stay as it is until the result is made. False if it gives up. */
  @SuppressWarnings("ReferenceEquality") // Columns of one version share one array.
  public boolean add(BinaryRowData event, byte[] own, int[] inEvent) {
    byte[] compared = VersionedRow.NEVER;
    int order = own.length;
    for (int i = 0; i < inEvent.length; i++) {
      if (versions[i] != compared) {
        compared = versions[i];
        order = Arrays.compareUnsigned(own, compared);
      }
      boolean isExtra = i == columns.extra();
      if (order == 0 || (isExtra && inEvent[i] != ABSENT && !event.isNullAt(inEvent[i]))) {
        return false;
      }
      if (order > 0 && inEvent[i] != ABSENT && !isExtra) {
        versions[i] = own;
        sources[i] = event;
        positions[i] = inEvent[i];
        isChanged = true;
      }
    }
    if (Arrays.compareUnsigned(own, version) > 0) {
      version = own;
    }
    versionBytes += own.length;
    return true;
  }

  /** The highest version that was taken. */
  public byte[] version() {
    return version;
  }

  /** The row to store, which the next call overwrites; null if the events added nothing. */
  public @Nullable BinaryRowData finish() {
    if (!isChanged) {
      return null;
    }
    writer.reset();
    for (int i = 0; i < versions.length; i++) {
      if (!carries(i) || sources[i].isNullAt(positions[i])) {
        writer.setNullAt(i);
      } else {
        copiers[i].copy(sources[i], positions[i]);
      }
    }
    int most = versionBytes + MAX_BYTES_AROUND_VERSION * (versions.length + 1);
    if (listing.capacity() < most) {
      listing = ByteBuffer.allocate(2 * most);
    }
    StoredVersions.writePlain(version, columns, versions, listing.clear());
    writer.writeBinary(versions.length, Arrays.copyOf(listing.array(), listing.position()));
    writer.complete();
    return result;
  }

  private boolean carries(int column) {
    return versions[column].length > 0;
  }

  @SuppressWarnings("deprecation") // Its successor writes only arrays.
  private Copier copier(LogicalType type, int target) {
    if (BinaryRowData.isInFixedLengthPart(type)) {
      return (from, position) -> writer.writeLong(target, from.getLong(position));
    }
    if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
      return (from, position) -> writer.writeString(target, from.getString(position));
    }
    if (type.is(LogicalTypeFamily.TIMESTAMP)) {
      int precision = LogicalTypeChecks.getPrecision(type);
      return (from, position) ->
          writer.writeTimestamp(target, from.getTimestamp(position, precision), precision);
    }
    TypeSerializer<?> serializer = InternalSerializers.create(type);
    Map<Integer, RowData.FieldGetter> getters = new HashMap<>();
    return (from, position) -> {
      RowData.FieldGetter getter =
          getters.computeIfAbsent(position, at -> RowData.createFieldGetter(type, at));
      BinaryWriter.write(
          writer, target, Objects.requireNonNull(getter.getFieldOrNull(from)), type, serializer);
    };
  }
}
