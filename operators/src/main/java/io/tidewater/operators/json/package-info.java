/** Reads JSON records into rows, in one pass over the bytes. */
@NullMarked
package io.tidewater.operators.json;

import org.jspecify.annotations.NullMarked;
