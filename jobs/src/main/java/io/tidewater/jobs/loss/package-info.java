/** The records that a table is known to lack for good, because a job went on without them. */
@NullMarked
package io.tidewater.jobs.loss;

import org.jspecify.annotations.NullMarked;
