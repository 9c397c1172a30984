/** Inferring a pipeline file from a sample of records. */
@NullMarked
package io.tidewater.cli.init;

import org.jspecify.annotations.NullMarked;
