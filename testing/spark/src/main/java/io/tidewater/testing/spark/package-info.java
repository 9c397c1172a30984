/** Runs Spark for tests, on a class path of its own. */
@NullMarked
package io.tidewater.testing.spark;

import org.jspecify.annotations.NullMarked;
