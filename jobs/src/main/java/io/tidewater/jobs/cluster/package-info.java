/** The entry point of the jar that a Flink cluster runs. */
@NullMarked
package io.tidewater.jobs.cluster;

import org.jspecify.annotations.NullMarked;
