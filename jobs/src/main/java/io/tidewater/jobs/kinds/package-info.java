/** Picks the live job and the sink that belong to a kind of target. */
@NullMarked
package io.tidewater.jobs.kinds;

import org.jspecify.annotations.NullMarked;
