/** The values of variant columns, as Iceberg's records and Flink's rows hold them. */
@NullMarked
package io.tidewater.sinks.variant;

import org.jspecify.annotations.NullMarked;
