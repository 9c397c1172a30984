package io.tidewater.cli.topic;

/** A line cannot be sent. The message says why; whoever catches this knows the line's number. */
final class BadLineException extends Exception {
  private static final long serialVersionUID = 1L;

  BadLineException(String why) {
    super(why);
  }
}
