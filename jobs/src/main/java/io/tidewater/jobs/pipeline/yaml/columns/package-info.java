/** Reads the columns of a pipeline file: their types, options and privacy. */
@NullMarked
package io.tidewater.jobs.pipeline.yaml.columns;

import org.jspecify.annotations.NullMarked;
