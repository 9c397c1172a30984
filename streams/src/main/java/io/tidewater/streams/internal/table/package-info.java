/** Loading a table, and what it demands of decoded rows. Not public API. */
@NullMarked
package io.tidewater.streams.internal.table;

import org.jspecify.annotations.NullMarked;
