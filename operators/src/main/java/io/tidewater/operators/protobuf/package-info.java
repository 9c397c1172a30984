/** Protobuf, in the Confluent wire format or bare. */
@NullMarked
package io.tidewater.operators.protobuf;

import org.jspecify.annotations.NullMarked;
