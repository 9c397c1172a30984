/** How a pipeline's Kafka keys are written. */
@NullMarked
package io.tidewater.jobs.keys;

import org.jspecify.annotations.NullMarked;
