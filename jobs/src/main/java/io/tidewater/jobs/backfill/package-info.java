/** The sources of a backfill. */
@NullMarked
package io.tidewater.jobs.backfill;

import org.jspecify.annotations.NullMarked;
