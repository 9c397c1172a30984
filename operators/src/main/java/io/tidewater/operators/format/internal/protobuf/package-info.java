/** Reads Protobuf's binary encoding along plans that are compiled from descriptors. */
@NullMarked
package io.tidewater.operators.format.internal.protobuf;

import org.jspecify.annotations.NullMarked;
