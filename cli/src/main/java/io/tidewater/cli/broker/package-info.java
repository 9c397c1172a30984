/** The embedded Kafka broker, and how commands share it. */
@NullMarked
package io.tidewater.cli.broker;

import org.jspecify.annotations.NullMarked;
