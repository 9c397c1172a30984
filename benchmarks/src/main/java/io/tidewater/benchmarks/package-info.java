/** Runs pipelines in turn on one topic, checks their tables, and reports their speed. */
@NullMarked
package io.tidewater.benchmarks;

import org.jspecify.annotations.NullMarked;
