package io.tidewater.jobs.bans;

import java.util.List;
import java.util.function.Predicate;

/**
 * A field of records that subjects were erased by.
 *
 * @param path as in a column's {@code from}
 * @param isSubject takes the field's text
 */
public record ErasedField(List<String> path, Predicate<String> isSubject) {}
