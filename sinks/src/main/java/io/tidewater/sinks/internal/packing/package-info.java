/** Keeps progress that grows with a topic's partitions out of the table's metadata file. */
@NullMarked
package io.tidewater.sinks.internal.packing;

import org.jspecify.annotations.NullMarked;
