/** A checked pipeline: its source, its target, and the tables that each kind of target owns. */
@NullMarked
package io.tidewater.jobs.pipeline;

import org.jspecify.annotations.NullMarked;
