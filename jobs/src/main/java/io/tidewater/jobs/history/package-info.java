/** The history job, which keeps every version of each key with its interval. */
@NullMarked
package io.tidewater.jobs.history;

import org.jspecify.annotations.NullMarked;
