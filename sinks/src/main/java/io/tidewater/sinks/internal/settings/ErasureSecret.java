package io.tidewater.sinks.internal.settings;

import java.io.Serializable;
import java.util.function.Supplier;

/** The key of the hashes by which a table knows erased subjects; empty if none was given. */
public record ErasureSecret(Supplier<String> source) implements Serializable {
  public static final ErasureSecret NONE = new ErasureSecret("");

  public ErasureSecret(String text) {
    this((Supplier<String> & Serializable) () -> text);
  }

  public String text() {
    return source.get();
  }

  @Override
  public String toString() {
    return "Secret";
  }
}
