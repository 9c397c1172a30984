/**
 * Gives Protobuf's fields names that follow their numbers, so that a renamed one keeps its column.
 */
@NullMarked
package io.tidewater.operators.format.internal.numbers;

import org.jspecify.annotations.NullMarked;
