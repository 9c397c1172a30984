/** Maps Iceberg's columns to Flink's rows, and one version of a schema to another. */
@NullMarked
package io.tidewater.sinks.internal.schema;

import org.jspecify.annotations.NullMarked;
