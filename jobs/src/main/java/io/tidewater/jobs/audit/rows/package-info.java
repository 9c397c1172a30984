/** The audit of the table that takes the decoded rows, against Kafka's records. */
@NullMarked
package io.tidewater.jobs.audit.rows;

import org.jspecify.annotations.NullMarked;
