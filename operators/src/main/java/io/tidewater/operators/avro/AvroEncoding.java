package io.tidewater.operators.avro;

import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.UnavailableException;
import java.util.List;

/**
 * Avro in the Confluent wire format: a zero byte, the id of the writer's schema in a registry, and
 * the datum. Every payload has a schema.
 */
public final class AvroEncoding implements Encoding {
  private static final long serialVersionUID = 1L;

  private final RegistryAccess registry;
  private final List<String> subjects;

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
   * @param subjects {@code <topic>-value} for each topic. They are preferred where several subjects
   *     hold a schema, and tried where the registry names none
   * @throws IllegalArgumentException if the registry's URL is not HTTP, or holds credentials
   */
  public AvroEncoding(RegistryAccess registry, List<String> subjects) {
    RegistryHttp.baseOf(registry);
    this.registry = registry;
    this.subjects = List.copyOf(subjects);
  }

  /** Returns if the registry answers and accepts the credentials. */
  public void probe() throws UnavailableException {
    connect().probe();
  }

  @Override
  public Reader newReader() {
    return new WireReader(new Transcoders(connect(), subjects, System::nanoTime));
  }

  private Registry connect() {
    return new Registry(new RegistryHttp(registry, RegistryHttp.TIMEOUT, System::nanoTime));
  }
}
