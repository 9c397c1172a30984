package io.tidewater.benchmarks;

import org.jspecify.annotations.Nullable;

/**
 * What one run of one contender measured.
 *
 * @param eventsPerSecond from its first record to its last commit
 * @param startSeconds from the start of its process to its first record
 * @param scanSeconds null if its table is not Iceberg's
 */
record Result(
    String contender,
    double eventsPerSecond,
    double startSeconds,
    double cpuSeconds,
    long residentBytes,
    long anonymousBytes,
    long tableBytes,
    @Nullable Double scanSeconds,
    int wrongRows) {}
