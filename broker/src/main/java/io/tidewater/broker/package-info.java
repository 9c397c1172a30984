/** A single-node Kafka broker inside the JVM, for the command and for tests. */
@NullMarked
package io.tidewater.broker;

import org.jspecify.annotations.NullMarked;
