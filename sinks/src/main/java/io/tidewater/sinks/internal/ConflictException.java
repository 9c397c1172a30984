package io.tidewater.sinks.internal;

import java.util.ServiceLoader;

/**
 * The internal name of {@code TableConflictException}, its only subclass.
 *
 * <p>Users catch that class, which is in the root package. The root package uses the internal ones,
 * so they cannot use it in turn. They get an instance from {@link #of} instead.
 */
public abstract class ConflictException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private static final Factory FACTORY =
      ServiceLoader.load(Factory.class, Factory.class.getClassLoader())
          .findFirst()
          .orElseThrow(
              () ->
                  new IllegalStateException("The jar lacks META-INF/services of tidewater-sinks"));

  /** The service that creates the public exception. */
  public interface Factory {
    ConflictException create(String message);
  }

  protected ConflictException(String message) {
    super(message);
  }

  /** A {@code TableConflictException}. The message should give the cause and the remedy. */
  public static ConflictException of(String message) {
    return FACTORY.create(message);
  }
}
