/** The live, repair and replay jobs of a pipeline with many tables. */
@NullMarked
package io.tidewater.jobs.many;

import org.jspecify.annotations.NullMarked;
