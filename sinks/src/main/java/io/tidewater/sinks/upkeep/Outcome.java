package io.tidewater.sinks.upkeep;

/**
 * What a chore did to a table, or would do.
 *
 * @param count of files, manifests or snapshots
 * @param redone rewrites that were thrown away because another writer got in the way
 * @param text for people
 */
public record Outcome(String table, Chore chore, long count, long redone, String text) {}
