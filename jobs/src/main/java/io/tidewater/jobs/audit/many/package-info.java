/** The audit of a pipeline with many tables. */
@NullMarked
package io.tidewater.jobs.audit.many;

import org.jspecify.annotations.NullMarked;
