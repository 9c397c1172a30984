/**
 * Rewrites a side topic by copying it forward and trimming it, and reads it as if nothing had
 * moved.
 */
@NullMarked
package io.tidewater.operators.trim;

import org.jspecify.annotations.NullMarked;
