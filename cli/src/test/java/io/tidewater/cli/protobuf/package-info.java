/** Protobuf from end to end. */
@NullMarked
package io.tidewater.cli.protobuf;

import org.jspecify.annotations.NullMarked;
