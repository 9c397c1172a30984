/** The replay job, which tries dead letters again. */
@NullMarked
package io.tidewater.jobs.replay;

import org.jspecify.annotations.NullMarked;
