/** The upsert job, which keeps the newest row of each key. */
@NullMarked
package io.tidewater.jobs.upsert;

import org.jspecify.annotations.NullMarked;
