/** Reads Avro in the Confluent wire format into typed values. */
@NullMarked
package io.tidewater.operators.format.internal.avro;

import org.jspecify.annotations.NullMarked;
