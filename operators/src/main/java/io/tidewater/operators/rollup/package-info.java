/** Aggregates over windows of event time. Start at {@link io.tidewater.operators.rollup.Rollup}. */
@NullMarked
package io.tidewater.operators.rollup;

import org.jspecify.annotations.NullMarked;
