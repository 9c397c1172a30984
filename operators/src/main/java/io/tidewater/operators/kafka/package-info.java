/** Reaching Kafka: the settings of every client, and looking at and creating topics. */
@NullMarked
package io.tidewater.operators.kafka;

import org.jspecify.annotations.NullMarked;
