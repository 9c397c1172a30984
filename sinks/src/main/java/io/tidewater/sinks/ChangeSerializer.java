package io.tidewater.sinks;

import io.tidewater.sinks.internal.state.StateFormat;
import io.tidewater.sinks.progress.Advance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.BinaryRowDataSerializer;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.jspecify.annotations.Nullable;

/** Sends changes between tasks: a byte for the kind, then Flink's binary row. */
final class ChangeSerializer extends TypeSerializer<Change> {
  private static final long serialVersionUID = 1L;
  private static final int UPSERT = 0;
  private static final int DELETE = 1;
  private static final int READ = 2;
  private static final int PATCH = 3;
  private static final int TRUNCATE = 4;
  private static final int PARTIAL = 5;

  /** Added to the kind if a schema and an arity come before the row. */
  private static final int EVOLVED = 16;

  private static final ListSerializer<Integer> POSITIONS =
      new ListSerializer<>(IntSerializer.INSTANCE);

  /** Takes the changes of any table, if their rows are binary. It has no state. */
  static final ChangeSerializer OF_BINARY_ROWS =
      new ChangeSerializer(new RowDataSerializer(), true);

  private final TypeSerializer<RowData> rows;
  private final boolean isAlwaysBinary;

  ChangeSerializer(TypeSerializer<RowData> rows) {
    this(rows, false);
  }

  private ChangeSerializer(TypeSerializer<RowData> rows, boolean isAlwaysBinary) {
    this.rows = rows;
    this.isAlwaysBinary = isAlwaysBinary;
  }

  @Override
  public void serialize(Change change, DataOutputView out) throws IOException {
    if (change instanceof Change.Upsert upsert) {
      write(UPSERT, upsert.row(), upsert.schema(), out);
    } else if (change instanceof Change.Delete delete) {
      write(DELETE, delete.row(), delete.schema(), out);
    } else if (change instanceof Change.Partial partial) {
      write(PARTIAL, partial.row(), partial.schema(), out);
      writePositions(partial.absent(), out);
    } else if (change instanceof Change.Patch patch) {
      write(PATCH, patch.row(), patch.schema(), out);
      POSITIONS.serialize(patch.unchanged(), out);
      BytePrimitiveArraySerializer.INSTANCE.serialize(patch.receipt(), out);
    } else if (change instanceof Change.Truncate truncate) {
      write(TRUNCATE, truncate.version(), Change.DECLARED_SCHEMA, out);
    } else {
      out.writeByte(READ);
      StateFormat.writeAdvance(((Change.Read) change).advance(), out);
    }
  }

  @Override
  public Change deserialize(DataInputView in) throws IOException {
    int kind = in.readByte();
    if (kind == READ) {
      return new Change.Read(StateFormat.readAdvance(in));
    }
    boolean isEvolved = (kind & EVOLVED) != 0;
    int schema = isEvolved ? in.readInt() : Change.DECLARED_SCHEMA;
    RowData row =
        isEvolved
            ? new BinaryRowDataSerializer(in.readInt()).deserialize(in)
            : rows.deserialize(in);
    return switch (kind & ~EVOLVED) {
      case UPSERT -> new Change.Upsert(row, schema);
      case DELETE -> new Change.Delete(row, schema);
      case PARTIAL -> new Change.Partial(row, schema, readPositions(in));
      case PATCH ->
          new Change.Patch(
              row,
              schema,
              POSITIONS.deserialize(in),
              BytePrimitiveArraySerializer.INSTANCE.deserialize(in));
      case TRUNCATE -> new Change.Truncate(row);
      default -> throw new IOException("Unknown kind of change: " + kind);
    };
  }

  @Override
  public Change deserialize(Change reuse, DataInputView in) throws IOException {
    return deserialize(in);
  }

  @Override
  public Change copy(Change change) {
    if (change instanceof Change.Upsert upsert) {
      return new Change.Upsert(copy(upsert.row(), upsert.schema()), upsert.schema());
    }
    if (change instanceof Change.Delete delete) {
      return new Change.Delete(copy(delete.row(), delete.schema()), delete.schema());
    }
    if (change instanceof Change.Partial partial) {
      return new Change.Partial(
          copy(partial.row(), partial.schema()), partial.schema(), partial.absent());
    }
    if (change instanceof Change.Patch patch) {
      return new Change.Patch(
          copy(patch.row(), patch.schema()), patch.schema(), patch.unchanged(), patch.receipt());
    }
    return change instanceof Change.Truncate truncate
        ? new Change.Truncate(rows.copy(truncate.version()))
        : change;
  }

  private RowData copy(RowData row, int schema) {
    return schema == Change.DECLARED_SCHEMA ? rows.copy(row) : ((BinaryRowData) row).copy();
  }

  @Override
  public Change copy(Change change, Change reuse) {
    return copy(change);
  }

  @Override
  public void copy(DataInputView in, DataOutputView out) throws IOException {
    serialize(deserialize(in), out);
  }

  @Override
  public boolean isImmutableType() {
    return false;
  }

  @Override
  public TypeSerializer<Change> duplicate() {
    return new ChangeSerializer(rows.duplicate());
  }

  @Override
  public Change createInstance() {
    return new Change.Read(Advance.NONE);
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ChangeSerializer serializer && rows.equals(serializer.rows);
  }

  @Override
  public int hashCode() {
    return rows.hashCode();
  }

  @Override
  public TypeSerializerSnapshot<Change> snapshotConfiguration() {
    return new Snapshot(this);
  }

  private void write(int kind, RowData row, int schema, DataOutputView out) throws IOException {
    if (schema == Change.DECLARED_SCHEMA && !isAlwaysBinary) {
      out.writeByte(kind);
      rows.serialize(row, out);
    } else {
      out.writeByte(kind | EVOLVED);
      out.writeInt(schema);
      out.writeInt(row.getArity());
      new BinaryRowDataSerializer(row.getArity()).serialize((BinaryRowData) row, out);
    }
  }

  /** As a bitmap, since a row may lack most of many columns. */
  private static void writePositions(List<Integer> positions, DataOutputView out)
      throws IOException {
    BitSet bits = new BitSet();
    for (int position : positions) {
      bits.set(position);
    }
    BytePrimitiveArraySerializer.INSTANCE.serialize(bits.toByteArray(), out);
  }

  private static List<Integer> readPositions(DataInputView in) throws IOException {
    BitSet bits = BitSet.valueOf(BytePrimitiveArraySerializer.INSTANCE.deserialize(in));
    List<Integer> positions = new ArrayList<>(bits.cardinality());
    for (int position = bits.nextSetBit(0);
        position >= 0;
        position = bits.nextSetBit(position + 1)) {
      positions.add(position);
    }
    return positions;
  }

  /** For jobs that keep changes in state of their own. Flink makes it by reflection. */
  public static final class Snapshot
      extends CompositeTypeSerializerSnapshot<Change, ChangeSerializer> {

    public Snapshot() {}

    Snapshot(ChangeSerializer serializer) {
      super(serializer);
    }

    @Override
    protected int getCurrentOuterSnapshotVersion() {
      return StateFormat.VERSION;
    }

    @Override
    protected TypeSerializer<?>[] getNestedSerializers(ChangeSerializer serializer) {
      return new TypeSerializer<?>[] {serializer.rows};
    }

    @Override
    @SuppressWarnings("unchecked") // The one nested serializer is the rows'.
    protected ChangeSerializer createOuterSerializerWithNestedSerializers(
        TypeSerializer<?>[] nested) {
      return new ChangeSerializer((TypeSerializer<RowData>) nested[0]);
    }
  }
}
