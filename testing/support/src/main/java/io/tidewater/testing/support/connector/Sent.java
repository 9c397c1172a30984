package io.tidewater.testing.support.connector;

import org.jspecify.annotations.Nullable;

/**
 * A record that the model's connector sends.
 *
 * @param envelope null for a tombstone
 * @param value the row's value afterwards; null if it is deleted
 * @param transaction the number of the last transaction that it reflects
 */
public record Sent(int id, @Nullable String envelope, @Nullable String value, int transaction) {
  public String key() {
    return "{\"id\":" + id + "}";
  }
}
