/** The ingest job, which appends a row for each record. */
@NullMarked
package io.tidewater.jobs.ingest;

import org.jspecify.annotations.NullMarked;
