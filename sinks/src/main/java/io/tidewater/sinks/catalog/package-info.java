/** Reaching a table through any Iceberg catalog. */
@NullMarked
package io.tidewater.sinks.catalog;

import org.jspecify.annotations.NullMarked;
