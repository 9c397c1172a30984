/** Notices an upsert that needs partial updates, and whose file does not ask for them. */
@NullMarked
package io.tidewater.jobs.partial;

import org.jspecify.annotations.NullMarked;
