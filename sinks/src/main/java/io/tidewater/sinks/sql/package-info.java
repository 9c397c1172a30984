/** Iceberg tables as Flink SQL sees them, and the connector that reads and writes them. */
@NullMarked
package io.tidewater.sinks.sql;

import org.jspecify.annotations.NullMarked;
