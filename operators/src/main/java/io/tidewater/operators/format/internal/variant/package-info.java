/** Turns a value of any shape into a variant. */
@NullMarked
package io.tidewater.operators.format.internal.variant;

import org.jspecify.annotations.NullMarked;
