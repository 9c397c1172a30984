/** Samples of a topic's records. */
@NullMarked
package io.tidewater.operators.internal.sample;

import org.jspecify.annotations.NullMarked;
