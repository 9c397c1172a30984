/** Keeps a rollup's rows from being recomputed out of an events table that has lost events. */
@NullMarked
package io.tidewater.jobs.trimmed;

import org.jspecify.annotations.NullMarked;
