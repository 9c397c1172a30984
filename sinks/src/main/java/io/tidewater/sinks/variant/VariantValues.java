package io.tidewater.sinks.variant;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.flink.types.variant.BinaryVariantUtil;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantObject;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;

/** Converts and opens variants. Iceberg's and Flink's have the same bytes. */
public final class VariantValues {
  private VariantValues() {}

  /**
   * The value as a row holds it. One that was stored in shreds is put together.
   *
   * @throws IllegalArgumentException if it is too large for Flink
   */
  public static BinaryVariant toFlink(Variant variant) {
    int size = Math.max(variant.metadata().sizeInBytes(), variant.value().sizeInBytes());
    if (size > BinaryVariantUtil.SIZE_LIMIT) {
      throw new IllegalArgumentException(
          "A stored variant has %s bytes, but Flink holds at most 16 MiB. Make it smaller with the engine that wrote it."
              .formatted(size));
    }
    byte[] names = new byte[variant.metadata().sizeInBytes()];
    variant.metadata().writeTo(littleEndian(names), 0);
    return new BinaryVariant(bytesOf(variant.value()), names);
  }

  /** A row's value as Iceberg's generic reader would give it. */
  public static Variant toIceberg(BinaryVariant variant) {
    VariantMetadata names = VariantMetadata.from(littleEndian(variant.getMetadata()));
    return Variant.of(names, VariantValue.from(names, littleEndian(variant.getValue())));
  }

  /** An object's fields by name, each with the metadata that its own fields need. */
  public static SortedMap<String, Variant> fieldsOf(Variant object) {
    VariantObject value = object.value().asObject();
    SortedMap<String, Variant> fields = new TreeMap<>();
    for (String name : value.fieldNames()) {
      VariantValue field = value.get(name);
      if (field == null) {
        return fieldsOf(inJavasOrder(object));
      }
      fields.put(name, Variant.of(object.metadata(), field));
    }
    return fields;
  }

  /**
   * Iceberg searches for a name in the order of Java's strings, whereas some engines sort names by
   * their UTF-8. The two differ for emoji, so such an object is written anew.
   */
  private static Variant inJavasOrder(Variant object) {
    VariantMetadata stored = object.metadata();
    VariantMetadata names =
        Variants.metadata(
            IntStream.range(0, stored.dictionarySize()).mapToObj(stored::get).toList());
    byte[] sorted = bytesOf(Variants.object(names, object.value().asObject()));
    return Variant.of(names, VariantValue.from(names, littleEndian(sorted)));
  }

  private static byte[] bytesOf(VariantValue value) {
    byte[] bytes = new byte[value.sizeInBytes()];
    value.writeTo(littleEndian(bytes), 0);
    return bytes;
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
