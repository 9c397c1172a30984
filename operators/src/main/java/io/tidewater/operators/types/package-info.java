/** Flink types for the values that pass between operators. Not public API. */
@NullMarked
package io.tidewater.operators.types;

import org.jspecify.annotations.NullMarked;
