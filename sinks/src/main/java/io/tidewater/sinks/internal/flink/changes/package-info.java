/** The operators that turn a table's snapshots into a changelog. */
@NullMarked
package io.tidewater.sinks.internal.flink.changes;

import org.jspecify.annotations.NullMarked;
