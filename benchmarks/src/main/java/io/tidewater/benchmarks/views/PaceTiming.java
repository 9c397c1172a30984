package io.tidewater.benchmarks.views;

/** One run of {@code view-pace}, from its first row to its last commit. */
record PaceTiming(double seconds, double cpuSeconds) {}
