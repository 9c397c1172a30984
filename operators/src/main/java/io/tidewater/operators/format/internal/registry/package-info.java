/** A client of Confluent's schema registry. */
@NullMarked
package io.tidewater.operators.format.internal.registry;

import org.jspecify.annotations.NullMarked;
