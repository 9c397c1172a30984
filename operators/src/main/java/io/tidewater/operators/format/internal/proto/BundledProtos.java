package io.tidewater.operators.format.internal.proto;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.AnyProto;
import com.google.protobuf.ApiProto;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.FieldMaskProto;
import com.google.protobuf.SourceContextProto;
import com.google.protobuf.StructProto;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.TypeProto;
import com.google.protobuf.WrappersProto;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The imports that Confluent's clients take for granted, so that no schema refers to them. */
final class BundledProtos {
  private static final Map<String, FileDescriptor> WELL_KNOWN =
      Stream.of(
              AnyProto.getDescriptor(),
              ApiProto.getDescriptor(),
              DescriptorProtos.getDescriptor(),
              DurationProto.getDescriptor(),
              EmptyProto.getDescriptor(),
              FieldMaskProto.getDescriptor(),
              SourceContextProto.getDescriptor(),
              StructProto.getDescriptor(),
              TimestampProto.getDescriptor(),
              TypeProto.getDescriptor(),
              WrappersProto.getDescriptor())
          .collect(Collectors.toUnmodifiableMap(FileDescriptor::getName, file -> file));
  private static final Pattern GOOGLE_TYPE =
      Pattern.compile(
          "google/type/(calendar_period|color|date|datetime|dayofweek|decimal|expr|fraction|interval|latlng|localized_text|money|month|phone_number|postal_address|quaternion|timeofday)\\.proto");
  private static final Pattern CONFLUENT_TYPE =
      Pattern.compile("confluent/type/(decimal|variant)\\.proto");

  private BundledProtos() {}

  /** One of Protobuf's own files. */
  static @Nullable FileDescriptor wellKnown(String path) {
    return WELL_KNOWN.get(path);
  }

  /** The resource that has this import's types, with the others of their package. */
  static @Nullable String resourceFor(String path) {
    if (GOOGLE_TYPE.matcher(path).matches()) {
      return "google.type.proto";
    }
    return CONFLUENT_TYPE.matcher(path).matches() ? "confluent.type.proto" : null;
  }

  static String text(String resource) {
    try (InputStream in =
        Objects.requireNonNull(BundledProtos.class.getResourceAsStream(resource))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
