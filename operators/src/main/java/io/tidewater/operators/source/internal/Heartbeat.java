package io.tidewater.operators.source.internal;

import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The evidence that a job is alive, which the source stores as the metadata of its consumer group's
 * offsets. An idle job makes no snapshot, but it still completes checkpoints.
 *
 * <p>Version 1 is {@code tidewater:1:<epoch milliseconds>:<continuous or catch-up>}.
 *
 * @param at when a checkpoint completed
 * @param isCatchUp whether the job was started to stop once it has caught up
 */
public record Heartbeat(Instant at, boolean isCatchUp) {
  private static final Pattern VERSION_1 =
      Pattern.compile("tidewater:1:(\\d{1,18}):(continuous|catch-up)");

  /** Empty for the metadata of other programs, and of versions that this release does not know. */
  public static Optional<Heartbeat> parse(String metadata) {
    Matcher fields = VERSION_1.matcher(metadata);
    return fields.matches()
        ? Optional.of(
            new Heartbeat(
                Instant.ofEpochMilli(Long.parseLong(fields.group(1))),
                fields.group(2).equals("catch-up")))
        : Optional.empty();
  }

  public String toMetadata() {
    return "tidewater:1:" + at.toEpochMilli() + (isCatchUp ? ":catch-up" : ":continuous");
  }
}
