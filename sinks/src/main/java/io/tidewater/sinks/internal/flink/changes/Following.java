package io.tidewater.sinks.internal.flink.changes;

import io.tidewater.sinks.internal.changes.FollowedTable;
import io.tidewater.sinks.internal.changes.TimeBound;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link StepSource} follows, and how.
 *
 * @param nextGeneration asked once, when the job starts without state
 * @param isPaced whether checkpoints are on, so that each step can wait for one
 * @param firstRows about the most rows of a table in one step, until it has once been read whole
 * @param tasks the parallelism of the readers, which new files are spread over
 * @param bound null if the state has all rows
 */
public record Following(
    SerializableSupplier<Map<String, String>> catalog,
    List<FollowedTable> tables,
    SerializableSupplier<Integer> nextGeneration,
    Duration betweenLooks,
    boolean isBounded,
    boolean isPaced,
    long firstRows,
    int tasks,
    int keyGroups,
    @Nullable TimeBound bound)
    implements Serializable {}
