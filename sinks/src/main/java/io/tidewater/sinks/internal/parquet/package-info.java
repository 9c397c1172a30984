/** Encodes Flink's rows as the pages of a Parquet file. */
@NullMarked
package io.tidewater.sinks.internal.parquet;

import org.jspecify.annotations.NullMarked;
