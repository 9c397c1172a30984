/** How a pipeline reads Protobuf, and the field numbers that its table remembers. */
@NullMarked
package io.tidewater.jobs.protobuf;

import org.jspecify.annotations.NullMarked;
