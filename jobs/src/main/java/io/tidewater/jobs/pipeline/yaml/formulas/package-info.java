/** Reads {@code where}, {@code expr} and {@code store}, and reports their mistakes by line. */
@NullMarked
package io.tidewater.jobs.pipeline.yaml.formulas;

import org.jspecify.annotations.NullMarked;
