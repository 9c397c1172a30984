/** Flink types for the values that pass between operators. */
@NullMarked
package io.tidewater.operators.internal.types;

import org.jspecify.annotations.NullMarked;
