package io.tidewater.sinks;

import io.tidewater.sinks.internal.StateFormat;
import io.tidewater.sinks.progress.Advance;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Sends changes between tasks: a byte for the kind, then Flink's binary row. */
final class ChangeSerializer extends TypeSerializer<Change> {
  private static final long serialVersionUID = 1L;
  private static final int UPSERT = 0;
  private static final int DELETE = 1;
  private static final int READ = 2;

  private final TypeSerializer<RowData> rows;

  ChangeSerializer(TypeSerializer<RowData> rows) {
    this.rows = rows;
  }

  @Override
  public void serialize(Change change, DataOutputView out) throws IOException {
    if (change instanceof Change.Upsert upsert) {
      out.writeByte(UPSERT);
      rows.serialize(upsert.row(), out);
    } else if (change instanceof Change.Delete delete) {
      out.writeByte(DELETE);
      rows.serialize(delete.row(), out);
    } else {
      out.writeByte(READ);
      StateFormat.writeAdvance(((Change.Read) change).advance(), out);
    }
  }

  @Override
  public Change deserialize(DataInputView in) throws IOException {
    int kind = in.readByte();
    return switch (kind) {
      case UPSERT -> new Change.Upsert(rows.deserialize(in));
      case DELETE -> new Change.Delete(rows.deserialize(in));
      case READ -> new Change.Read(StateFormat.readAdvance(in));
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
      return new Change.Upsert(rows.copy(upsert.row()));
    }
    return change instanceof Change.Delete delete
        ? new Change.Delete(rows.copy(delete.row()))
        : change;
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
