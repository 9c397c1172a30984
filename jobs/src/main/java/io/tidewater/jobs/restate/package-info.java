/** Recomputes a rollup's closed windows from its events. */
@NullMarked
package io.tidewater.jobs.restate;

import org.jspecify.annotations.NullMarked;
