package io.tidewater.jobs.notice;

import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.evolution.FieldsSeen;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A field that came or went, where the rows from before may now differ from the source's.
 *
 * @param counterparts the fields that went as it came, or came as it went: it may be one of them
 * @param since the first record that was met after the change
 */
record FieldChange(Notice.Change change, List<String> counterparts, FieldsSeen since) {

  /** By field, the last change of each, for one topic's sets from the oldest on. */
  static Map<String, FieldChange> between(List<FieldsSeen> sets) {
    Map<String, FieldChange> changes = new TreeMap<>();
    for (int i = 1; i < sets.size(); i++) {
      FieldsSeen since = sets.get(i);
      SourceFields before = sets.get(i - 1).fields();
      SourceFields after = since.fields();
      // An event that lacks a field says nothing of the events before it.
      List<String> gone = after.ofTable() ? onlyIn(before, after) : List.of();
      List<String> added = onlyIn(after, before);
      for (String field : gone) {
        changes.put(field, new FieldChange(Notice.Change.REMOVED, added, since));
      }
      for (String field : added) {
        if (!gone.isEmpty()
            || changes.containsKey(field)
            || !after.nullWhenAdded().contains(field)) {
          changes.put(field, new FieldChange(Notice.Change.ADDED, gone, since));
        }
      }
    }
    return changes;
  }

  private static List<String> onlyIn(SourceFields these, SourceFields others) {
    return these.names().stream().filter(name -> !others.names().contains(name)).sorted().toList();
  }
}
