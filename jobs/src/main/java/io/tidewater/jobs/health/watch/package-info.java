/** The metrics that a job on a cluster polls from its tables and from Kafka. */
@NullMarked
package io.tidewater.jobs.health.watch;

import org.jspecify.annotations.NullMarked;
