/** Reads a pipeline file: one reader for each of its blocks. */
@NullMarked
package io.tidewater.jobs.pipeline.yaml;

import org.jspecify.annotations.NullMarked;
