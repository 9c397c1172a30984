/** A table's columns as the decoder sees them, and how records may add to them. */
@NullMarked
package io.tidewater.jobs.table.columns;

import org.jspecify.annotations.NullMarked;
