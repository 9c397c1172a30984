/** A seeded model of a database and its Debezium connector. */
@NullMarked
package io.tidewater.testing.support.connector;

import org.jspecify.annotations.NullMarked;
