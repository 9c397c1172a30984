package io.tidewater.watermarks;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why the watermark is where it is.
 *
 * @param heldBackBy the partition with the lowest watermark among those that are not idle
 * @param disorder a {@link Disorder} as text
 */
public record TimeSummary(@Nullable String heldBackBy, List<String> idle, String disorder)
    implements Serializable {}
