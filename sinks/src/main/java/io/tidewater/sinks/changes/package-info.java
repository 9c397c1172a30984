/** Streams the changes of Iceberg tables into Flink. */
@NullMarked
package io.tidewater.sinks.changes;

import org.jspecify.annotations.NullMarked;
