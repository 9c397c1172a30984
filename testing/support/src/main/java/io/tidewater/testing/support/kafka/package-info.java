/** A real Kafka broker for the tests of any module, and a relay to put in front of it. */
@NullMarked
package io.tidewater.testing.support.kafka;

import org.jspecify.annotations.NullMarked;
