/** Completes and checks a row: Kafka's columns, the key, the version, the event time and tokens. */
@NullMarked
package io.tidewater.operators.format.internal.rules;

import org.jspecify.annotations.NullMarked;
