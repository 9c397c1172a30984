/** Reads the JSON of Maxwell's daemon. */
@NullMarked
package io.tidewater.operators.format.internal.maxwell;

import org.jspecify.annotations.NullMarked;
