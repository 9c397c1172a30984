package io.tidewater.jobs.pipeline.many;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table of a {@link TableSet}, and which records go to it.
 *
 * @param table the name of the table that users read, with its namespace
 * @param entry the index of its entry, which holds only until the file is edited
 * @param topics empty only if it takes whatever a pattern matches, and no such topic is known
 * @param text the field's text that names it; null unless its entry's name has {@code {field:...}}
 */
public record TableRoute(String table, int entry, List<String> topics, @Nullable String text)
    implements Placement, Serializable {}
