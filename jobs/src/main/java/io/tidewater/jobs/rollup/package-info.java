/** The rollup job, which aggregates events over windows and keeps the events in a second table. */
@NullMarked
package io.tidewater.jobs.rollup;

import org.jspecify.annotations.NullMarked;
