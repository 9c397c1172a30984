package io.tidewater.sinks.simulation;

/** The process dies. */
final class Crash extends Error {
  private static final long serialVersionUID = 1L;
}
