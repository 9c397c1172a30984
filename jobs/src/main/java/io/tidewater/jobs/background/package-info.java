/** Work that a job does beside its stream, in rounds. */
@NullMarked
package io.tidewater.jobs.background;

import org.jspecify.annotations.NullMarked;
