package io.tidewater.operators.format.internal.numbers;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.UnavailableException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the names for the fields of a writer's message, and has the table remember their numbers.
 */
public final class FieldNames {
  private static final int MAX_RACES = 10;

  /** The same message in the other versions of its subject, newest first. */
  public interface Versions {
    Versions NONE = () -> null;

    /** Null after the last. */
    @Nullable List<NumberedField> next() throws UnavailableException;
  }

  private final NumberStore store;
  private final NamePaths read;
  private final NamePaths hidden;

  public FieldNames(NumberStore store, NamePaths read, NamePaths hidden) {
    this.store = store;
    this.read = read;
    this.hidden = hidden;
  }

  /** The same, but it leaves the table as it is. */
  public FieldNames readOnly() {
    return new FieldNames(store.readOnly(), read, hidden);
  }

  /**
   * The written fields, under the names that payloads are to give them.
   *
   * @throws BadValueException if a number no longer means what it did
   */
  public List<NumberedField> of(
      String subject, String message, List<NumberedField> written, Supplier<Versions> versions)
      throws BadValueException, UnavailableException {
    for (int race = 0; race < MAX_RACES; race++) {
      Map<String, List<NumberedField>> stored = new TreeMap<>(store.read(message));
      List<NumberedField> known = Objects.requireNonNullElse(stored.remove(subject), List.of());
      List<NumberedField> merged =
          completed(
              NumberMerge.merge(
                  known, written, stored.values().stream().flatMap(List::stream).toList(), ""),
              versions.get());
      List<NumberedField> chosen = NameChoice.of(merged, written, read, hidden);
      if (merged.equals(known) || store.replace(subject, message, known, merged)) {
        return chosen;
      }
    }
    throw new UnavailableException("Others keep changing the table's field numbers", null);
  }

  /** The pipeline may use a name from a version of which no record has been read. */
  private List<NumberedField> completed(List<NumberedField> known, Versions versions)
      throws UnavailableException {
    List<NumberedField> fields = known;
    while (NumberMerge.lacks(fields, read.and(hidden))) {
      List<NumberedField> version = versions.next();
      if (version == null) {
        break;
      }
      fields = NumberMerge.withNamesFrom(version, fields, read, hidden);
    }
    return fields;
  }
}
