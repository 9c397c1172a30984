package io.tidewater.operators.decode;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a decoder knew of a partition before one of its records. The source stores its text with the
 * partition's offset, and with the record in a side topic, so a record decodes alike after a
 * restart and in repair or replay.
 */
public final class PartitionMemory {
  /** What a decoder knows. It never changes. */
  public interface Content {
    /** Its stored form. Empty if nothing is known. */
    String text();
  }

  private record Stored(String text) implements Content {}

  private final Content known;
  private final @Nullable Supplier<String> foremost;
  private Content following;

  private PartitionMemory(Content known, @Nullable Supplier<String> foremost) {
    this.known = known;
    this.foremost = foremost;
    this.following = known;
  }

  /**
   * For a partition that is read in its order.
   *
   * @param foremost gives the greatest text among all partitions of the source
   */
  public static PartitionMemory inTurn(String text, Supplier<String> foremost) {
    return new PartitionMemory(new Stored(text), foremost);
  }

  /** For one record that comes on its own, as from a side topic. */
  public static PartitionMemory outOfTurn(String text) {
    return new PartitionMemory(new Stored(text), null);
  }

  public Content known() {
    return known;
  }

  public boolean isInTurn() {
    return foremost != null;
  }

  /** The greatest text among all partitions; empty if that is not known. */
  public String foremost() {
    return foremost == null ? "" : foremost.get();
  }

  /** For the decoder: sets what is known once the record has been read. */
  public void followWith(Content content) {
    following = content;
  }

  /** The memory for the partition's next record. */
  @SuppressWarnings("ReferenceEquality") // Most formats remember nothing, and must pay nothing.
  public PartitionMemory next() {
    return following == known ? this : new PartitionMemory(following, foremost);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PartitionMemory memory
        && isInTurn() == memory.isInTurn()
        && known.text().equals(memory.known.text());
  }

  @Override
  public int hashCode() {
    return known.text().hashCode();
  }
}
