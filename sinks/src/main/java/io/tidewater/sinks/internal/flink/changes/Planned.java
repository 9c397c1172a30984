package io.tidewater.sinks.internal.flink.changes;

import io.tidewater.sinks.internal.changes.FileOrder;
import io.tidewater.sinks.internal.changes.InputStep;
import org.jspecify.annotations.Nullable;

/** What the {@link StepSource} emits: an order, or the step that the orders before it make. */
public record Planned(@Nullable FileOrder order, @Nullable InputStep step) {}
