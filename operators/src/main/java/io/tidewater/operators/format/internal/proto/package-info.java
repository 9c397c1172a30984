/** Turns the text of {@code .proto} files into Google's descriptors. */
@NullMarked
package io.tidewater.operators.format.internal.proto;

import org.jspecify.annotations.NullMarked;
