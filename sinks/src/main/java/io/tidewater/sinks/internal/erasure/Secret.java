package io.tidewater.sinks.internal.erasure;

import java.io.Serializable;

/** The key of the hashes by which a table knows erased subjects; empty if none was given. */
public record Secret(String text) implements Serializable {
  public static final Secret NONE = new Secret("");

  @Override
  public String toString() {
    return "Secret";
  }
}
