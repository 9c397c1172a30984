package io.tidewater.operators.avro;

import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.avro.AvroReader;
import io.tidewater.operators.format.internal.avro.NewerFields;
import io.tidewater.operators.format.internal.registry.Registry;
import io.tidewater.operators.format.internal.registry.RegistryHttp;
import java.io.Reader;
import java.util.List;
import org.apache.flink.util.function.SerializableSupplier;

/**
 * Avro in the Confluent wire format: a zero byte, the id of the writer's schema in a registry, and
 * the datum. The id may be in a header instead. Ids are looked up under the subject of the record's
 * topic. Every payload has a schema.
 */
public final class AvroEncoding implements Encoding {
  private static final long serialVersionUID = 1L;

  private final SerializableSupplier<RegistryAccess> registry;
  private final List<String> subjects;
  private final NewerFields newer;

  /**
   * Reads each record by its writer's schema alone, as suits keys.
   *
   * @throws IllegalArgumentException if the registry's URL is not HTTP, or holds credentials
   */
  public AvroEncoding(RegistryAccess registry) {
    this(registry, List.of());
  }

  /**
   * Also takes defaults and aliases from the latest version of the writer's subject.
   *
   * @param subjects {@code <topic>-value} for each topic. That of a record's topic is preferred
   *     where several subjects hold its schema, and tried where the registry names none
   * @throws IllegalArgumentException if the registry's URL is not HTTP, or holds credentials
   */
  public AvroEncoding(RegistryAccess registry, List<String> subjects) {
    this(() -> registry, subjects);
  }

  /**
   * The same, but each reader asks how to reach the registry. Credentials then need not be in the
   * job graph.
   */
  public AvroEncoding(SerializableSupplier<RegistryAccess> registry, List<String> subjects) {
    this(registry, subjects, NewerFields.DEFAULTED);
  }

  private AvroEncoding(
      SerializableSupplier<RegistryAccess> registry, List<String> subjects, NewerFields newer) {
    this.newer = newer;
    RegistryHttp.baseOf(registry.get());
    this.registry = registry;
    this.subjects = List.copyOf(subjects);
  }

  /** Returns if the registry answers and accepts the credentials. */
  public void probe() throws UnavailableException {
    connect().probe(subjects.isEmpty() ? null : subjects.get(0));
  }

  @Override
  public Reader newReader() {
    return new AvroReader(connect(), subjects, newer);
  }

  @Override
  public Encoding withoutDefaults() {
    return new AvroEncoding(registry, subjects, NewerFields.ABSENT);
  }

  private Registry connect() {
    return new Registry(new RegistryHttp(registry, RegistryHttp.TIMEOUT, System::nanoTime));
  }
}
