/** Rows of more than one schema, as a table evolves under a running sink. */
@NullMarked
package io.tidewater.sinks.internal.rows;

import org.jspecify.annotations.NullMarked;
