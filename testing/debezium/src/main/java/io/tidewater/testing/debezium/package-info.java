/** Runs Debezium for tests, on a class path of its own. */
@NullMarked
package io.tidewater.testing.debezium;

import org.jspecify.annotations.NullMarked;
