/**
 * The audit, which compares a pipeline's tables with what Kafka's records should have made of them.
 */
@NullMarked
package io.tidewater.jobs.audit;

import org.jspecify.annotations.NullMarked;
