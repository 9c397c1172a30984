/** Avro in the Confluent wire format, with schemas from a registry. */
@NullMarked
package io.tidewater.operators.avro;

import org.jspecify.annotations.NullMarked;
