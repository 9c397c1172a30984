package io.tidewater.sinks.internal.state;

import java.util.HexFormat;
import java.util.List;

/**
 * The version up to which all rows are deleted, those that have yet to arrive too.
 *
 * @param version encoded, in hexadecimal, which sorts alike; empty if the table was never truncated
 * @param sequence the sequence number of the snapshot that brought it
 */
public record Truncation(String version, long sequence) {
  public static final Truncation NONE = new Truncation("", 0);

  public static String text(byte[] version) {
    return HexFormat.of().formatHex(version);
  }

  public static String later(String one, String other) {
    return one.compareTo(other) >= 0 ? one : other;
  }

  public boolean removes(byte[] rowVersion) {
    return !version.isEmpty() && text(rowVersion).compareTo(version) <= 0;
  }

  /** What holds once the snapshot with this sequence number has added these parts. */
  public Truncation after(List<BatchPart> parts, long newSequence) {
    String highest = parts.stream().map(BatchPart::truncatedAt).reduce(version, Truncation::later);
    return highest.equals(version) ? this : new Truncation(highest, newSequence);
  }
}
