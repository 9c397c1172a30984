/** The audit of a rollup's windows, against a batch computation. */
@NullMarked
package io.tidewater.jobs.audit.windows;

import org.jspecify.annotations.NullMarked;
