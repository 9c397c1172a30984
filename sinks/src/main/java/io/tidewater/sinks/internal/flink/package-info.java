/**
 * Runs the batcher and the committer as Flink operators. No other internal package needs a cluster.
 */
@NullMarked
package io.tidewater.sinks.internal.flink;

import org.jspecify.annotations.NullMarked;
