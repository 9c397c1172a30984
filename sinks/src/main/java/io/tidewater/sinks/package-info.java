/** The Iceberg sink. Start at {@link io.tidewater.sinks.TableSink}. */
@NullMarked
package io.tidewater.sinks;

import org.jspecify.annotations.NullMarked;
