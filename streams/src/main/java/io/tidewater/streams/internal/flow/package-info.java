/** The operators from the source to the sink, and resuming from the table. Not public API. */
@NullMarked
package io.tidewater.streams.internal.flow;

import org.jspecify.annotations.NullMarked;
