package io.tidewater.operators.protobuf;

import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.format.internal.numbers.FieldRules;
import io.tidewater.operators.format.internal.numbers.Namesakes;
import io.tidewater.operators.format.internal.protobuf.BareMessage;
import io.tidewater.operators.format.internal.protobuf.MessageSource;
import io.tidewater.operators.format.internal.protobuf.ProtobufReader;
import io.tidewater.operators.format.internal.protobuf.RegistryMessages;
import io.tidewater.operators.format.internal.protobuf.WrittenMessage;
import io.tidewater.operators.format.internal.registry.Registry;
import io.tidewater.operators.format.internal.registry.RegistryHttp;
import java.io.Reader;
import org.apache.flink.util.function.SerializableSupplier;

/**
 * Protobuf messages. Every payload has a schema, and gives fields the names that it has for them.
 *
 * <pre>{@code
 * RecordFormat format = InputFormat.of(shape, guard, ProtobufEncoding.framed(() -> registry));
 * }</pre>
 */
public final class ProtobufEncoding implements Encoding {
  private static final long serialVersionUID = 1L;

  private final SerializableSupplier<MessageSource> source;
  private final FieldRules rules;

  private ProtobufEncoding(SerializableSupplier<MessageSource> source, FieldRules rules) {
    this.source = source;
    this.rules = rules;
  }

  /**
   * For records in the Confluent wire format. Each reader asks how to reach the registry, so
   * credentials need not be in the job graph.
   *
   * @throws IllegalArgumentException if the registry's URL is not HTTP, or holds credentials
   */
  public static ProtobufEncoding framed(SerializableSupplier<RegistryAccess> registry) {
    RegistryHttp.baseOf(registry.get());
    return new ProtobufEncoding(
        () ->
            new RegistryMessages(
                new Registry(new RegistryHttp(registry, RegistryHttp.TIMEOUT, System::nanoTime))),
        FieldRules.AS_WRITTEN);
  }

  /**
   * For records that are one message of a file, with nothing before it.
   *
   * @param message its full name, such as {@code shop.Order}
   * @throws IllegalArgumentException if the file has a fault, or lacks the message
   */
  public static ProtobufEncoding bare(ProtoFile file, String message) {
    SerializableSupplier<MessageSource> source =
        () -> new BareMessage(WrittenMessage.in(file.name(), file.text(), file.imports(), message));
    var unused = source.get();
    return new ProtobufEncoding(source, FieldRules.AS_WRITTEN.taking(Namesakes.OWN));
  }

  /**
   * The same, with names that follow the fields' numbers. This is public only for Tidewater's own
   * jobs.
   */
  public ProtobufEncoding following(FieldRules newRules) {
    return new ProtobufEncoding(source, newRules);
  }

  @Override
  public Reader newReader() {
    return new ProtobufReader(source.get(), rules);
  }
}
