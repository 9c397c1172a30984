/** Rows, keys and Kafka positions in the form that the audit compares and sorts. */
@NullMarked
package io.tidewater.jobs.audit.values;

import org.jspecify.annotations.NullMarked;
