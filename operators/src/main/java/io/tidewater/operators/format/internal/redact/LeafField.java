package io.tidewater.operators.format.internal.redact;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A scalar in a record.
 *
 * @param path the names that lead to it, in lower case; lists add none
 * @param text null for a null
 */
public record LeafField(List<String> path, @Nullable String text, boolean isString) {}
