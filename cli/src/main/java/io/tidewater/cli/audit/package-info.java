/** Recomputes a table from Kafka, by a path that shares only the decoder with the jobs. */
@NullMarked
package io.tidewater.cli.audit;

import org.jspecify.annotations.NullMarked;
