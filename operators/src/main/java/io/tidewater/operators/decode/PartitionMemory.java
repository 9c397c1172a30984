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

  private final boolean isInTurn;
  private final Supplier<String> foremost;
  private volatile Content known;
  private @Nullable Content following;

  private PartitionMemory(Content known, boolean isInTurn, Supplier<String> foremost) {
    this.known = known;
    this.isInTurn = isInTurn;
    this.foremost = foremost;
  }

  /**
   * For a partition that is read in its order.
   *
   * @param foremost gives the greatest text among all partitions of the source
   */
  public static PartitionMemory inTurn(String text, Supplier<String> foremost) {
    return new PartitionMemory(new Stored(text), true, foremost);
  }

  /** For one record that comes on its own, as from a side topic. */
  public static PartitionMemory outOfTurn(String text) {
    return new PartitionMemory(new Stored(text), false, () -> "");
  }

  /** For old records that are loaded beside a source whose greatest text is this. */
  public static PartitionMemory beside(String foremost) {
    return new PartitionMemory(new Stored(""), false, () -> foremost);
  }

  public Content known() {
    return known;
  }

  public boolean isInTurn() {
    return isInTurn;
  }

  /** The greatest text among all partitions; empty if that is not known. */
  public String foremost() {
    return foremost.get();
  }

  /** For the decoder: adds what it has found out elsewhere about the time before the record. */
  public void revise(Content content) {
    known = content;
  }

  /** For the decoder: sets what is known once the record has been read. */
  public void followWith(Content content) {
    following = content;
  }

  /** The memory for the partition's next record. */
  public PartitionMemory next() {
    return following == null ? this : new PartitionMemory(following, isInTurn, foremost);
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
