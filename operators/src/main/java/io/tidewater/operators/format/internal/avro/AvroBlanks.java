package io.tidewater.operators.format.internal.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.redact.Blanks;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.Schema.Field;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Copies a datum that is known to be sound, with blanks in the place of some values: null where the
 * schema allows it, and else a constant. Paths are those of the record's payload.
 */
final class AvroBlanks {
  private static final Blanks NOTHING = new Blanks(List.of());

  private final AvroDatum in;
  private final BinaryEncoder nowhere = encoder(OutputStream.nullOutputStream());

  private AvroBlanks(AvroDatum in) {
    this.in = in;
  }

  static void copy(
      AvroDatum in, Schema writer, @Nullable Schema reader, Blanks blanks, OutputStream target)
      throws IOException, BadValueException {
    new AvroBlanks(in).value(writer, reader, blanks, encoder(target));
  }

  private static BinaryEncoder encoder(OutputStream target) {
    return EncoderFactory.get().directBinaryEncoder(target, null);
  }

  private void value(Schema writer, @Nullable Schema reader, Blanks blanks, BinaryEncoder out)
      throws IOException, BadValueException {
    Schema match = SchemaMatching.of(writer, reader);
    switch (writer.getType()) {
      case UNION -> union(writer.getTypes(), reader, blanks, out);
      case RECORD -> {
        for (Field field : writer.getFields()) {
          Field other = match == null ? null : SchemaMatching.of(field, writer, match);
          value(
              field.schema(),
              other == null ? null : other.schema(),
              blanks.below(field.name(), other == null ? field.name() : other.name()),
              out);
        }
      }
      case ARRAY, MAP -> {
        if (blanks.sparesNothing()) {
          items(writer, match, NOTHING, nowhere);
          out.writeLong(0);
        } else {
          items(writer, match, blanks, out);
        }
      }
      default -> {
        String text = scalar(writer, blanks.isWhole() ? nowhere : out);
        if (blanks.isWhole()) {
          blank(writer, text, blanks, out);
        }
      }
    }
  }

  private void union(
      List<Schema> branches, @Nullable Schema reader, Blanks blanks, BinaryEncoder out)
      throws IOException, BadValueException {
    int index = in.readChoice(branches.size(), "union branch");
    Schema branch = branches.get(index);
    int ofNull = branches.stream().map(Schema::getType).toList().indexOf(Schema.Type.NULL);
    if (blanks.sparesNothing() && ofNull >= 0) {
      value(branch, reader, NOTHING, nowhere);
      out.writeIndex(ofNull);
      return;
    }
    out.writeIndex(index);
    // A path may name the branch, or be from when the type was no union.
    boolean hasSeveral = branches.size() - (ofNull < 0 ? 0 : 1) > 1;
    value(
        branch,
        reader,
        hasSeveral ? blanks.and(blanks.below(SchemaCompiler.branchName(branch, branches))) : blanks,
        out);
  }

  private void items(Schema writer, @Nullable Schema match, Blanks blanks, BinaryEncoder out)
      throws IOException, BadValueException {
    for (long count = in.readBlock(); count > 0; count = in.readBlock()) {
      out.writeLong(count);
      for (long i = 0; i < count; i++) {
        if (writer.getType() == Schema.Type.MAP) {
          Blanks ofEntry = blanks.below(copyString(out));
          value(writer.getValueType(), match == null ? null : match.getValueType(), ofEntry, out);
        } else {
          element(
              writer.getElementType(), match == null ? null : match.getElementType(), blanks, out);
        }
      }
    }
    out.writeLong(0);
  }

  private void element(Schema writer, @Nullable Schema reader, Blanks blanks, BinaryEncoder out)
      throws IOException, BadValueException {
    if (!SchemaCompiler.isMapEntry(writer) || blanks.isNothing()) {
      value(writer, reader, blanks, out);
      return;
    }
    // Kafka Connect's map, as a list of pairs.
    Schema key = writer.getFields().get(0).schema();
    if (key.isUnion()) {
      int index = in.readChoice(key.getTypes().size(), "union branch");
      out.writeIndex(index);
      key = key.getTypes().get(index);
    }
    value(writer.getFields().get(1).schema(), null, blanks.below(scalar(key, out)), out);
  }

  /** Gives the text of a value that can be a mark or a map's key; of any other, an empty one. */
  private String scalar(Schema type, BinaryEncoder out) throws IOException, BadValueException {
    switch (type.getType()) {
      case STRING -> {
        return copyString(out);
      }
      case BOOLEAN -> {
        boolean value = in.readBoolean();
        out.writeBoolean(value);
        return Boolean.toString(value);
      }
      case INT, LONG, ENUM -> {
        long value = in.readLong();
        out.writeLong(value);
        return type.getType() == Schema.Type.ENUM
            ? type.getEnumSymbols().get((int) value)
            : Long.toString(value);
      }
      case BYTES -> out.writeBytes(in.readBytes());
      case FLOAT, DOUBLE, FIXED -> out.writeFixed(in.readFixed(sizeOf(type)));
      case NULL -> {}
      default -> throw new BadValueException("a map has keys that are not scalars");
    }
    return "";
  }

  private String copyString(BinaryEncoder out) throws IOException, BadValueException {
    byte[] text = in.readUtf8();
    out.writeBytes(text);
    return new String(text, UTF_8);
  }

  /** A mark keeps its text if that is the one looked for, and must not come by it otherwise. */
  private static void blank(Schema type, String text, Blanks blanks, BinaryEncoder out)
      throws IOException {
    List<String> choices =
        switch (type.getType()) {
          case STRING -> List.of("", "-");
          case BOOLEAN -> List.of("false", "true");
          case ENUM -> type.getEnumSymbols();
          default -> List.of("0", "1");
        };
    boolean isMark = blanks.isMark();
    String blank =
        isMark && text.equals(blanks.mark())
            ? text
            : choices.get(isMark && choices.get(0).equals(blanks.mark()) ? 1 : 0);
    switch (type.getType()) {
      case STRING -> out.writeString(blank);
      case BOOLEAN -> out.writeBoolean(Boolean.parseBoolean(blank));
      case ENUM -> out.writeEnum(type.getEnumOrdinal(blank));
      case INT, LONG -> out.writeLong(Long.parseLong(blank));
      // A decimal needs a digit, and Avro's big-decimal the digit's length and a scale too.
      case BYTES ->
          out.writeBytes(
              "big-decimal".equals(type.getProp("logicalType"))
                  ? new byte[] {2, 0, 0}
                  : new byte[1]);
      default -> out.writeFixed(new byte[sizeOf(type)]);
    }
  }

  private static int sizeOf(Schema type) {
    return switch (type.getType()) {
      case FLOAT -> Float.BYTES;
      case DOUBLE -> Double.BYTES;
      case FIXED -> type.getFixedSize();
      default -> 0;
    };
  }
}
