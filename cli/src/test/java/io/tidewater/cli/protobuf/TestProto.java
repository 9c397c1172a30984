package io.tidewater.cli.protobuf;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import io.tidewater.cli.avro.TestRegistry;
import io.tidewater.operators.format.internal.protobuf.WrittenMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/**
 * A version of a proto3 file, whose messages Google's library writes.
 *
 * @param id in the registry, or 0
 */
record TestProto(String text, Map<String, String> imports, int id) {
  private static final String HEAD =
      "syntax = 'proto3'; import 'google/protobuf/timestamp.proto';\n";

  static TestProto of(String body) {
    return new TestProto(HEAD + body, Map.of(), 0);
  }

  /** The same with an import, which the registry has as a subject of that name. */
  TestProto importing(String name, String body) {
    return new TestProto(text + "\nimport '" + name + "';", Map.of(name, HEAD + body), id);
  }

  TestProto registered(TestRegistry registry, String subject, int version) {
    List<Map<String, Object>> references = new ArrayList<>();
    imports.forEach(
        (name, imported) -> {
          registry.publish(name, 1, Map.of("schemaType", "PROTOBUF", "schema", imported));
          references.add(Map.of("name", name, "subject", name, "version", 1));
        });
    return new TestProto(
        text,
        imports,
        registry.publish(
            subject,
            version,
            Map.of("schemaType", "PROTOBUF", "schema", text, "references", references)));
  }

  /** The bytes of a value that is given in Protobuf's text format. */
  byte[] bare(String message, String value) throws IOException {
    Message.Builder builder = DynamicMessage.newBuilder(descriptor(message));
    TextFormat.merge(value, builder);
    return builder.build().toByteArray();
  }

  /** The same in the Confluent wire format. */
  byte[] framed(String message, String value) throws IOException {
    Deque<Integer> indexes = new ArrayDeque<>();
    for (Descriptor each = descriptor(message); each != null; each = each.getContainingType()) {
      indexes.addFirst(each.getIndex());
    }
    var bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    out.writeRawBytes(ByteBuffer.allocate(5).put((byte) 0).putInt(id).array());
    List<Integer> written =
        List.copyOf(indexes).equals(List.of(0)) ? List.of() : List.copyOf(indexes);
    out.writeSInt32NoTag(written.size());
    for (int index : written) {
      out.writeSInt32NoTag(index);
    }
    out.writeRawBytes(bare(message, value));
    out.flush();
    return bytes.toByteArray();
  }

  private Descriptor descriptor(String message) {
    return WrittenMessage.in("test.proto", text, imports, message).descriptor();
  }
}
