/** The rule by which the versions of a key make one row, column by column. */
@NullMarked
package io.tidewater.sinks.internal.merge;

import org.jspecify.annotations.NullMarked;
