/** The repair job, which brings late events into a table. */
@NullMarked
package io.tidewater.jobs.repair;

import org.jspecify.annotations.NullMarked;
