/** Reads the values of a record into the columns of a row, in one pass. */
@NullMarked
package io.tidewater.operators.format.internal.rows;

import org.jspecify.annotations.NullMarked;
