/** The pipeline file. */
@NullMarked
package io.tidewater.jobs.pipeline;

import org.jspecify.annotations.NullMarked;
