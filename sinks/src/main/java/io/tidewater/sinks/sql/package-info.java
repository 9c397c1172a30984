/** Iceberg tables as Flink SQL sees them. */
@NullMarked
package io.tidewater.sinks.sql;

import org.jspecify.annotations.NullMarked;
