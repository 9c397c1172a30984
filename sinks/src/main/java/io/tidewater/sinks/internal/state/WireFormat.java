package io.tidewater.sinks.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The building blocks of the sink's binary formats. */
public final class WireFormat {

  /** Writes one value. */
  public interface Writer<T> {
    void write(T value, DataOutput out) throws IOException;
  }

  /** Reads one value. */
  public interface Reader<T> {
    T read(DataInput in) throws IOException;
  }

  private WireFormat() {}

  static void writeText(String text, DataOutput out) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  static String readText(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return new String(bytes, UTF_8);
  }

  static <T> void writeList(Collection<T> values, Writer<T> writer, DataOutput out)
      throws IOException {
    out.writeInt(values.size());
    for (T value : values) {
      writer.write(value, out);
    }
  }

  static <T> List<T> readList(Reader<T> reader, DataInput in) throws IOException {
    List<T> values = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      values.add(reader.read(in));
    }
    return values;
  }

  static <T> void writeMap(Map<String, T> values, Writer<T> writer, DataOutput out)
      throws IOException {
    out.writeInt(values.size());
    for (Map.Entry<String, T> entry : values.entrySet()) {
      writeText(entry.getKey(), out);
      writer.write(entry.getValue(), out);
    }
  }

  static <T> Map<String, T> readMap(Reader<T> reader, DataInput in) throws IOException {
    Map<String, T> values = new LinkedHashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      values.put(readText(in), reader.read(in));
    }
    return values;
  }
}
