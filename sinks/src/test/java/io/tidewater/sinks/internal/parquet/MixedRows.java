package io.tidewater.sinks.internal.parquet;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.tidewater.sinks.internal.schema.RowTypes;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.variant.Variant;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Random rows of every type. Each column has its own share of nulls, repeats and new values. */
final class MixedRows {
  static final Schema COLUMNS =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "text", Types.StringType.get()),
          optional(3, "flag", Types.BooleanType.get()),
          optional(4, "small", Types.IntegerType.get()),
          optional(5, "single", Types.FloatType.get()),
          optional(6, "wide", Types.DoubleType.get()),
          optional(7, "day", Types.DateType.get()),
          optional(8, "time", Types.TimeType.get()),
          optional(9, "local", Types.TimestampType.withoutZone()),
          optional(10, "instant", Types.TimestampType.withZone()),
          optional(11, "nanos", Types.TimestampNanoType.withZone()),
          optional(12, "list", Types.ListType.ofOptional(101, Types.DoubleType.get())),
          optional(13, "cents", Types.DecimalType.of(9, 2)),
          optional(14, "money", Types.DecimalType.of(18, 4)),
          optional(15, "huge", Types.DecimalType.of(30, 4)),
          optional(16, "bytes", Types.BinaryType.get()),
          optional(17, "fixed", Types.FixedType.ofLength(6)),
          optional(18, "uuid", Types.UUIDType.get()),
          required(19, "2nd name", Types.StringType.get()),
          optional(
              20,
              "in struct",
              Types.StructType.of(
                  optional(102, "a.b", Types.StringType.get()),
                  optional(103, "at", Types.TimeType.get()),
                  optional(104, "ratio", Types.FloatType.get()))),
          optional(
              21,
              "map",
              Types.MapType.ofOptional(105, 106, Types.StringType.get(), Types.LongType.get())),
          optional(22, "any", Types.VariantType.get()),
          required(23, "share", Types.DoubleType.get()));

  private static final double[] EDGES = {
    0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE
  };
  private static final int[] LETTERS = {0, 'a', 'b', 'z', 0x7F, 'é', 0xFFFF, 0x1F600, 0x10FFFF};

  private MixedRows() {}

  /** Some are generic, and the others binary, at an offset and often over two segments. */
  static List<RowData> of(int count, Random random) {
    List<GenericRowData> rows =
        Stream.generate(() -> new GenericRowData(COLUMNS.columns().size())).limit(count).toList();
    for (int position = 0; position < COLUMNS.columns().size(); position++) {
      fill(rows, position, random);
    }
    var serializer = new RowDataSerializer(RowTypes.rowType(COLUMNS));
    return rows.stream()
        .map(row -> random.nextInt(4) == 0 ? row : moved(serializer.toBinaryRow(row), random))
        .toList();
  }

  /** The column changes its habits now and then, as when a dictionary stops paying. */
  private static void fill(List<GenericRowData> rows, int position, Random random) {
    NestedField column = COLUMNS.columns().get(position);
    int row = 0;
    while (row < rows.size()) {
      int distinct = List.of(1, 2, 5, 40, 300, Integer.MAX_VALUE).get(random.nextInt(6));
      double nulls = column.isRequired() ? 0 : List.of(0., 0., .02, .5, 1.).get(random.nextInt(5));
      double repeats = random.nextBoolean() ? 0 : 0.9;
      long first = random.nextLong();
      long pick = first;
      for (int end = Math.min(rows.size(), row + 1 + random.nextInt(rows.size()));
          row < end;
          row++) {
        pick = random.nextDouble() < repeats ? pick : first + random.nextInt(distinct);
        if (random.nextDouble() >= nulls) {
          rows.get(row).setField(position, value(column.type(), new SplittableRandom(pick)));
        }
      }
    }
  }

  private static Object value(Type type, SplittableRandom random) {
    return switch (type.typeId()) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER -> random.nextInt() >> random.nextInt(32);
      case LONG -> random.nextLong() >> random.nextInt(64);
      case FLOAT -> (float) floating(random);
      case DOUBLE -> floating(random);
      case DATE -> random.nextInt(-100_000, 100_000);
      case TIME -> random.nextLong(86_400_000_000L);
      case TIMESTAMP, TIMESTAMP_NANO ->
          TimestampData.fromEpochMillis(random.nextLong() >> 22, random.nextInt(1_000_000));
      case DECIMAL -> decimal((Types.DecimalType) type, random);
      case STRING -> text(random);
      case BINARY -> bytes(length(random), random);
      case FIXED -> bytes(((Types.FixedType) type).length(), random);
      case UUID -> bytes(16, random);
      case LIST -> new GenericArrayData(random.doubles(random.nextInt(3)).boxed().toArray());
      case MAP -> new GenericMapData(Map.of(text(random), random.nextLong()));
      case STRUCT ->
          GenericRowData.of(
              type.asStructType().fields().stream()
                  .map(field -> random.nextInt(5) == 0 ? null : value(field.type(), random))
                  .toArray());
      case VARIANT -> Variant.newBuilder().of(random.nextLong());
      default -> throw new IllegalArgumentException(type.toString());
    };
  }

  private static double floating(SplittableRandom random) {
    return random.nextInt(4) == 0 ? EDGES[random.nextInt(EDGES.length)] : random.nextDouble(-9, 9);
  }

  private static DecimalData decimal(Types.DecimalType type, SplittableRandom random) {
    long limit = (long) Math.pow(10, Math.min(18, type.precision()));
    return DecimalData.fromBigDecimal(
        BigDecimal.valueOf(random.nextLong(1 - limit, limit), type.scale()),
        type.precision(),
        type.scale());
  }

  private static StringData text(SplittableRandom random) {
    int[] points = random.ints(length(random), 0, LETTERS.length).map(i -> LETTERS[i]).toArray();
    return StringData.fromString(new String(points, 0, points.length));
  }

  private static int length(SplittableRandom random) {
    return random.nextInt(random.nextInt(100) == 0 ? 1_500 : random.nextBoolean() ? 10 : 40);
  }

  private static byte[] bytes(int length, SplittableRandom random) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private static RowData moved(BinaryRowData row, Random random) {
    int size = row.getSizeInBytes();
    int offset = Long.BYTES * random.nextInt(4);
    int each =
        Math.max(
            row.getFixedLengthPartSize() + offset, (size - size % 16 + 32) >> random.nextInt(2));
    MemorySegment[] segments =
        Stream.generate(() -> MemorySegmentFactory.wrap(new byte[each]))
            .limit((offset + size + each - 1) / each)
            .toArray(MemorySegment[]::new);
    byte[] bytes = BinarySegmentUtils.copyToBytes(row.getSegments(), row.getOffset(), size);
    BinarySegmentUtils.copyFromBytes(segments, offset, bytes, 0, size);
    BinaryRowData moved = new BinaryRowData(row.getArity());
    moved.pointTo(segments, offset, size);
    return moved;
  }
}
