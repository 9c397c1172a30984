package io.tidewater.operators.format.internal.changelog;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.changelog.LogEntry.ChangedRow;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.envelope.RecordContent.Omission;
import io.tidewater.operators.format.internal.envelope.RecordContent.Origin;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.ObjectFields;
import io.tidewater.operators.format.internal.values.ObjectFields.Member;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes an entry's rows into writes and deletes. A change of key gives one of each. */
final class EntryRows {
  private static final Member NULL = new Member(JsonToken.VALUE_NULL, null, JsonPayload.NO_VALUE);

  private final List<String> key;
  private final PayloadParser parser;

  /** Takes the fields of the key by which rows replace each other; none if they do not. */
  EntryRows(List<String> key, PayloadParser parser) {
    this.key = key;
    this.parser = parser;
  }

  RecordContent of(LogEntry entry, Origin origin) throws BadValueException {
    // Only a key's last change counts, since an order-by of the user's would tie them.
    Map<Object, RecordContent> changes = new LinkedHashMap<>();
    boolean mayRepeatKeys = !key.isEmpty() && entry.rows().size() > 1;
    for (ChangedRow row : entry.rows()) {
      for (RecordContent change : changesOf(row, entry.op(), origin)) {
        Object id = mayRepeatKeys ? keyOf(Objects.requireNonNull(change.row())) : changes.size();
        changes.remove(id);
        changes.put(id, change);
      }
    }
    List<RecordContent> all = List.copyOf(changes.values());
    if (all.isEmpty()) {
      return new RecordContent.Other("no-row");
    }
    return all.size() == 1 ? all.get(0) : new RecordContent.Several(all);
  }

  private List<RecordContent> changesOf(ChangedRow row, String op, Origin origin)
      throws BadValueException {
    if (op.equals("d")) {
      requireKey(row.values());
      return List.of(new RecordContent.Delete(at(origin, op, 2 * row.index()), row.values()));
    }
    Map<String, Member> former = formerKeyOf(row);
    RecordContent write = write(row, at(origin, former.isEmpty() ? op : "c", 2 * row.index() + 1));
    if (former.isEmpty()) {
      return List.of(write);
    }
    Payload before =
        ObjectFields.of(row.values(), parser)
            .with(former)
            .toPayload(parser)
            .withSchema(row.values().schema(), row.values().written());
    return List.of(new RecordContent.Delete(at(origin, "d", 2 * row.index()), before), write);
  }

  private RecordContent write(ChangedRow row, Origin origin) throws BadValueException {
    Omission omission =
        switch (row.extent()) {
          case WHOLE -> null;
          case CHANGES -> Omission.UNCHANGED;
          case LOGGED -> Omission.UNCHANGED_OR_GONE;
          case BINLOG -> Omission.BLOB_UNCHANGED_OR_GONE;
          case BINLOG_OR_CHANGES ->
              row.old().members().keySet().stream().allMatch(this::isOfKey)
                  ? Omission.UNCHANGED
                  : Omission.BLOB_UNCHANGED_OR_GONE;
        };
    Payload values = withCleared(row, omission);
    // Without a key there is no earlier version, so a row is what its record has.
    if (omission == null || (omission != Omission.UNCHANGED && key.isEmpty())) {
      return new RecordContent.Write(origin, values, List.of());
    }
    Set<String> carried =
        ObjectFields.of(values, parser).members().keySet().stream()
            .map(name -> name.toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    return new RecordContent.Update(
        origin,
        omission == Omission.UNCHANGED
            ? values.withSchema(values.schema(), SourceFields.UNKNOWN)
            : values,
        carried,
        omission);
  }

  /** A tool that leaves nulls out still has the old value of a column that became null. */
  private Payload withCleared(ChangedRow row, @Nullable Omission omission)
      throws BadValueException {
    if (row.old().members().isEmpty()
        || omission == Omission.UNCHANGED
        || omission == Omission.UNCHANGED_OR_GONE) {
      return row.values();
    }
    ObjectFields values = ObjectFields.of(row.values(), parser);
    Map<String, Member> cleared = new LinkedHashMap<>();
    for (String field : row.old().members().keySet()) {
      if (values.find(field) == null && !isOfKey(field)) {
        cleared.put(field, NULL);
      }
    }
    return cleared.isEmpty()
        ? row.values()
        : values
            .with(cleared)
            .toPayload(parser)
            .withSchema(row.values().schema(), row.values().written());
  }

  /** The old values of those key fields that have changed. */
  private Map<String, Member> formerKeyOf(ChangedRow row) throws BadValueException {
    Map<String, Member> former = new HashMap<>();
    ObjectFields values = null;
    for (String field : key) {
      Member old = row.old().find(field);
      // A row with a null in its key has never been in the table.
      if (old != null && old.isNull()) {
        return Map.of();
      } else if (old != null) {
        values = values == null ? ObjectFields.of(row.values(), parser) : values;
        Member now = values.find(field);
        if (now != null && !old.isSameAs(now)) {
          former.put(Objects.requireNonNull(values.spellingOf(field)), old);
        }
      }
    }
    return former;
  }

  /**
   * These tools' Kafka keys do not name their fields, so one might be taken for the wrong column.
   */
  private void requireKey(Payload deleted) throws BadValueException {
    ObjectFields values = key.isEmpty() ? ObjectFields.NONE : ObjectFields.of(deleted, parser);
    for (String field : key) {
      Member value = values.find(field);
      if (value == null || value.isNull()) {
        throw new BadValueException(
                "a delete needs this key column, but lacks it; key the table by the source's primary key, or have the database log whole rows")
            .at(field);
      }
    }
  }

  private List<Object> keyOf(Payload row) throws BadValueException {
    ObjectFields values = ObjectFields.of(row, parser);
    List<Object> parts = new ArrayList<>();
    for (String field : key) {
      Member value = values.find(field);
      // A row without its key must not replace another, but go on to be refused.
      parts.add(
          value == null || value.isNull()
              ? new Object()
              : value.text() == null ? value.payload().toJson() : value.text());
    }
    return parts;
  }

  private boolean isOfKey(String field) {
    return key.stream().anyMatch(field::equalsIgnoreCase);
  }

  private static Origin at(Origin entry, String op, int step) {
    return new Origin(
        op,
        entry.position() + "." + LogNumbers.spell(step),
        entry.committedAt(),
        entry.isSnapshot(),
        entry.table(),
        entry.log());
  }
}
