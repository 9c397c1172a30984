/** The subjects that were erased from all tables of a pipeline, including those that come later. */
@NullMarked
package io.tidewater.jobs.bans;

import org.jspecify.annotations.NullMarked;
