/** What the sink stores: batches in Flink's checkpoints, and progress in the table's metadata. */
@NullMarked
package io.tidewater.sinks.internal.state;

import org.jspecify.annotations.NullMarked;
