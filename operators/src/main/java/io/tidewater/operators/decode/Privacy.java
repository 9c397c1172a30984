package io.tidewater.operators.decode;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.util.function.SerializableSupplier;

/**
 * What must not reach a table, or the reason of a dead letter, in clear.
 *
 * @param dropped the paths of fields that are passed over
 * @param withheld the paths of fields that other readers of the same topics call private. Rows may
 *     have them, but no reason then quotes a value
 * @param secretSource asked for the {@link #secret} in each process that needs it
 */
public record Privacy(
    List<List<String>> dropped,
    List<List<String>> withheld,
    SerializableSupplier<String> secretSource)
    implements Serializable {
  /** Nothing is dropped, and there is no secret. */
  public static final Privacy NONE = new Privacy(List.of(), "");

  /** For the only reader of its topics. */
  public Privacy(List<List<String>> dropped, SerializableSupplier<String> secretSource) {
    this(dropped, List.of(), secretSource);
  }

  /** With a secret that travels in the job graph. */
  public Privacy(List<List<String>> dropped, String secret) {
    this(dropped, new Given(secret));
  }

  /** The key of the hash in {@link ColumnOptions#tokenized} columns; empty if there are none. */
  public String secret() {
    return secretSource.get();
  }

  @Override
  public String toString() {
    return "Privacy" + dropped;
  }

  private record Given(String get) implements SerializableSupplier<String> {
    @Override
    public String toString() {
      return "Secret";
    }
  }
}
