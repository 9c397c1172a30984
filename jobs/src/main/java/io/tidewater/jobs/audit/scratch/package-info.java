/** Sorting on disk, so that an audit needs only a small heap. */
@NullMarked
package io.tidewater.jobs.audit.scratch;

import org.jspecify.annotations.NullMarked;
