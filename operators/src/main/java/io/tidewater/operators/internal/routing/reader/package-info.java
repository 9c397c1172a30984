/** Fetches the partitions of many routes, and decodes each record for the routes that take it. */
@NullMarked
package io.tidewater.operators.internal.routing.reader;

import org.jspecify.annotations.NullMarked;
