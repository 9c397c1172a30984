/** The options of a pipeline file, its YAML values, and the reporting of mistakes by line. */
@NullMarked
package io.tidewater.jobs.pipeline.yaml.values;

import org.jspecify.annotations.NullMarked;
