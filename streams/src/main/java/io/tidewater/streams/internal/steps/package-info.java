/** Applies a stream's maps and filters to decoded rows. Not public API. */
@NullMarked
package io.tidewater.streams.internal.steps;

import org.jspecify.annotations.NullMarked;
