/** Dates and times as people write them. */
@NullMarked
package io.tidewater.operators.decode.dates;

import org.jspecify.annotations.NullMarked;
