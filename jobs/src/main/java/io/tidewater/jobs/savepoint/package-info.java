/** Labels Flink's state with what it was made for, and refuses state that does not fit a job. */
@NullMarked
package io.tidewater.jobs.savepoint;

import org.jspecify.annotations.NullMarked;
