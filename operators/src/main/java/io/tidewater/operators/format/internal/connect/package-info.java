/**
 * Reads Kafka Connect's JSON into typed values, and knows the logical types of Connect and
 * Debezium.
 */
@NullMarked
package io.tidewater.operators.format.internal.connect;

import org.jspecify.annotations.NullMarked;
