/** Puts encodings, change logs and evolving columns together as one format. */
@NullMarked
package io.tidewater.operators.input;

import org.jspecify.annotations.NullMarked;
