/** Whether a table is complete, and what it lacks for good. */
@NullMarked
package io.tidewater.jobs.status;

import org.jspecify.annotations.NullMarked;
