/** Reads Kafka Connect's JSON, and the logical types of Connect and Debezium. */
@NullMarked
package io.tidewater.operators.connect;

import org.jspecify.annotations.NullMarked;
