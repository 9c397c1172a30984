package io.tidewater.cli.init.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.init.fields.SampleNode.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The Kafka keys of a sample, and the fields of the rows that they hold. */
public final class KafkaKeys {
  private final List<Keyed> keyed = new ArrayList<>();
  private int tombstones;

  private record Keyed(String text, @Nullable Fields object, Fields row) {}

  /**
   * The fields that every key repeats.
   *
   * @param format the value for {@code key-format}
   */
  public record Match(List<String> fields, String format) {}

  public void add(byte @Nullable [] key, Fields row) {
    if (key != null) {
      keyed.add(
          new Keyed(
              new String(key, UTF_8),
              Sample.tryToRead(key).map(Fields::unwrapped).orElse(null),
              row));
    }
  }

  public void addTombstone() {
    tombstones++;
  }

  public boolean isEmpty() {
    return keyed.isEmpty();
  }

  public int tombstones() {
    return tombstones;
  }

  /** Whether the keys are objects, which name their fields. */
  public boolean areObjects() {
    return !keyed.isEmpty() && keyed.stream().allMatch(each -> each.object() != null);
  }

  /** Finds the keys among these fields, which are in the order of preference. */
  public Optional<Match> match(List<String> candidates) {
    if (keyed.isEmpty()) {
      return Optional.empty();
    }
    Fields first = keyed.get(0).object();
    if (first != null) {
      List<String> fields = List.copyOf(first.fields().keySet());
      boolean fits =
          !fields.isEmpty()
              && candidates.containsAll(fields)
              && keyed.stream()
                  .allMatch(
                      each ->
                          each.object() != null
                              && each.object().fields().keySet().equals(first.fields().keySet()));
      return fits ? Optional.of(new Match(fields, "json")) : Optional.empty();
    }
    return bare(candidates, "", "string").or(() -> bare(candidates, "\"", "json"));
  }

  private Optional<Match> bare(List<String> candidates, String quote, String format) {
    return candidates.stream()
        .filter(
            field ->
                keyed.stream()
                    .allMatch(each -> each.text().equals(quote + each.row().text(field) + quote)))
        .findFirst()
        .map(field -> new Match(List.of(field), format));
  }
}
