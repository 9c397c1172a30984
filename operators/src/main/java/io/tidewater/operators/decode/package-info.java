/** Turns the bytes of a Kafka record into a row, a delete, or the reason why it is neither. */
@NullMarked
package io.tidewater.operators.decode;

import org.jspecify.annotations.NullMarked;
