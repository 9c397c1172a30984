/** Chooses the records that a table takes, before any column is decoded. */
@NullMarked
package io.tidewater.operators.format.internal.select;

import org.jspecify.annotations.NullMarked;
