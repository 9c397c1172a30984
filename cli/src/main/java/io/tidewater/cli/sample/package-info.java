/** Showing what a pipeline would make of a sample. */
@NullMarked
package io.tidewater.cli.sample;

import org.jspecify.annotations.NullMarked;
