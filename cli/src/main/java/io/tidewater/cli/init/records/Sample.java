package io.tidewater.cli.init.records;

import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.cli.init.fields.SampleNodeReader;
import io.tidewater.cli.topic.InputRecord;
import io.tidewater.cli.topic.LineFormat;
import io.tidewater.cli.topic.RecordInput;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The start of a file of records, as far as memory allows, with a tally of the bad ones. */
public final class Sample {
  private static final int MAX_RECORDS = 100_000;
  private static final int MAX_BYTES = 32 << 20;
  private static final int MAX_VALUES = 1_000_000;
  private static final int MAX_FAULTS_NAMED = 5;

  private final List<Entry> entries = new ArrayList<>();
  private final List<String> faults = new ArrayList<>();
  private final SampleNodeReader nodes = new SampleNodeReader();
  private final boolean showsKafkaKeys;
  private final int maxValues;
  private long bytes;
  private int visited;
  private int skipped;
  private boolean partial;

  private record Entry(UnframedRecord unframed, long line) {
    InputRecord message() {
      return unframed.record();
    }
  }

  /** Takes a record. */
  public interface Visitor {
    void visit(byte @Nullable [] key, byte @Nullable [] value) throws BadValueException;
  }

  public Sample(RecordInput input) throws IOException {
    showsKafkaKeys = input.format() == LineFormat.ENVELOPE;
    maxValues = MAX_VALUES;
    input.forEach(this::add);
  }

  private Sample(Sample whole, List<Entry> some, int maxValues) {
    this.showsKafkaKeys = whole.showsKafkaKeys;
    this.partial = whole.partial;
    this.maxValues = maxValues;
    entries.addAll(some);
  }

  /** The same records, to be handed over once more. */
  public Sample copy() {
    return new Sample(this, entries, maxValues);
  }

  public Stream<InputRecord> records() {
    return entries.stream().map(Entry::message);
  }

  /**
   * Parts that share this one's memory, in the order of their first records. A record without a
   * name goes with the one before it, as a tombstone must, or else with the first.
   */
  public Map<String, Sample> split(Function<InputRecord, Optional<String>> nameOf) {
    Map<String, List<Entry>> groups = new LinkedHashMap<>();
    List<Entry> group = new ArrayList<>();
    for (Entry entry : entries) {
      Optional<String> name = nameOf.apply(entry.message());
      if (name.isPresent()) {
        groups.putIfAbsent(name.get(), groups.isEmpty() ? group : new ArrayList<>());
        group = Objects.requireNonNull(groups.get(name.get()));
      }
      group.add(entry);
    }
    Map<String, Sample> parts = new LinkedHashMap<>();
    groups.forEach(
        (name, some) ->
            parts.put(name, new Sample(this, some, Math.max(1, maxValues / groups.size()))));
    return parts;
  }

  /** Whether a record without a Kafka key here has none in its topic either. */
  public boolean showsKafkaKeys() {
    return showsKafkaKeys;
  }

  /**
   * Whether most values are JSON with the id of a schema. The records are handed over without it.
   */
  public boolean hasSchemaIds() {
    return 2 * entries.stream().filter(entry -> entry.unframed().hadValueId()).count()
        > records().filter(record -> record.value() != null).count();
  }

  /** The {@code key-format} for keys that look like this one once any id is gone. */
  public String keyFormat(String bare) {
    return entries.stream().anyMatch(entry -> entry.unframed().hadKeyId()) ? "json-schema" : bare;
  }

  /** Whether one of the first records that are JSON objects passes the test. */
  public boolean beginsWithAny(int records, Predicate<Fields> test) {
    return entries.stream()
        .flatMap(entry -> Stream.ofNullable(entry.message().value()))
        .flatMap(value -> tryToRead(value).stream())
        .limit(records)
        .anyMatch(test);
  }

  /** Hands over the records once, until what {@link #read} has read is large enough. */
  public void forEach(Visitor visitor) {
    for (Entry entry : entries) {
      if (nodes.values() >= maxValues) {
        partial = true;
        return;
      }
      visited++;
      try {
        visitor.visit(entry.message().key(), entry.message().value());
      } catch (BadValueException e) {
        if (skipped++ < MAX_FAULTS_NAMED) {
          faults.add("Skipped line " + entry.line() + ": " + e.reason() + ".");
        }
      }
    }
  }

  public Fields read(Payload payload) throws BadValueException {
    return nodes.read(payload);
  }

  /** What the user should know of the records that these parts of a sample skipped. */
  public static List<String> faultsOf(List<Sample> parts) {
    List<String> all =
        parts.stream()
            .flatMap(part -> part.faults.stream())
            .limit(MAX_FAULTS_NAMED)
            .collect(Collectors.toCollection(ArrayList::new));
    int skipped = parts.stream().mapToInt(part -> part.skipped).sum();
    if (skipped > all.size()) {
      all.add("Skipped " + (skipped - all.size()) + " more.");
    }
    return all;
  }

  /** How much of them was looked at, to follow "inferred from". */
  public static String extentOf(List<Sample> parts) {
    int visited = parts.stream().mapToInt(part -> part.visited).sum();
    int skipped = parts.stream().mapToInt(part -> part.skipped).sum();
    return (parts.stream().anyMatch(part -> part.partial) ? "the first " : "")
        + visited
        + (visited == 1 ? " record" : " records")
        + (skipped == 0 ? "" : ", less " + skipped + " that could not be read");
  }

  public static Optional<Fields> tryToRead(byte[] json) {
    try {
      return Optional.of(new SampleNodeReader().read(JsonPayload.of(json)));
    } catch (BadValueException e) {
      return Optional.empty();
    }
  }

  private boolean add(InputRecord message, long line) {
    partial = entries.size() == MAX_RECORDS || bytes >= MAX_BYTES;
    if (!partial) {
      entries.add(new Entry(UnframedRecord.of(message), line));
      bytes += message.size();
    }
    return !partial;
  }
}
