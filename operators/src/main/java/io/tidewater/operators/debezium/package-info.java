/** Reads Debezium's envelopes, however they were encoded. */
@NullMarked
package io.tidewater.operators.debezium;

import org.jspecify.annotations.NullMarked;
