/** A job that is written with the libraries alone. */
@NullMarked
package io.tidewater.examples;

import org.jspecify.annotations.NullMarked;
