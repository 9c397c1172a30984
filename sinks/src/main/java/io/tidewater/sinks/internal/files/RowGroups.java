package io.tidewater.sinks.internal.files;

import static org.apache.iceberg.types.Types.NestedField.required;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Brings the rows of each key together, in order, in bounded memory. */
public final class RowGroups implements AutoCloseable {
  private static final int FIRST_FREE_ID = 2_000_000_000;

  /**
   * A row, with two numbers that mean what the caller likes.
   *
   * @param row has the sorter's columns, and perhaps more after them, which may be lost
   */
  public record Member(int kind, long place, Record row) {}

  /** Takes one key's rows after another. */
  public interface Visitor {
    void visit(Member member);

    void endOfKey();
  }

  private final GenericRecord template;
  private final RecordSorter sorter;
  private @Nullable Object lastKey;

  public RowGroups(Schema columns, Path scratch) {
    Schema sorted =
        new Schema(
            required(FIRST_FREE_ID, "key", Types.BinaryType.get()),
            required(FIRST_FREE_ID + 1, "order", Types.LongType.get()),
            required(FIRST_FREE_ID + 2, "kind", Types.IntegerType.get()),
            required(FIRST_FREE_ID + 3, "place", Types.LongType.get()),
            required(
                FIRST_FREE_ID + 4,
                "row",
                Types.StructType.of(
                    columns.columns().stream().map(NestedField::asOptional).toList())));
    this.template = GenericRecord.create(sorted);
    this.sorter =
        new RecordSorter(
            sorted,
            SortOrder.builderFor(sorted).asc("key").asc("order").asc("kind").build(),
            scratch);
  }

  /** A key's rows are sorted by this order, and then by their kind. */
  public void add(byte[] key, long order, Member member) {
    GenericRecord record = template.copy();
    record.set(0, ByteBuffer.wrap(key));
    record.set(1, order);
    record.set(2, member.kind);
    record.set(3, member.place);
    record.set(4, member.row);
    try {
      sorter.add(record);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void drain(Visitor visitor) {
    try {
      sorter.drain(
          record -> {
            if (lastKey != null && !lastKey.equals(record.get(0))) {
              visitor.endOfKey();
            }
            lastKey = record.get(0);
            visitor.visit(
                new Member((Integer) record.get(2), (Long) record.get(3), (Record) record.get(4)));
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    visitor.endOfKey();
  }

  @Override
  public void close() {
    try {
      sorter.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
