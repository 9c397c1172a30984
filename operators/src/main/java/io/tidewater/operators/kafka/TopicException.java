package io.tidewater.operators.kafka;

import org.jspecify.annotations.Nullable;

/** A topic cannot be used as asked. The message names it and is fit to show to a user. */
public final class TopicException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Takes the whole message, and Kafka's own error if there was one. */
  public TopicException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
