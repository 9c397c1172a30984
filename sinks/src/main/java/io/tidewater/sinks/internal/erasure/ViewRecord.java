package io.tidewater.sinks.internal.erasure;

import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import java.time.Duration;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a view's properties, which a rollback leaves alone, say of the erasures in its inputs.
 *
 * @param interval its checkpoint interval when it was last computed afresh
 * @param inputs the tables that its files may hold values of, by name
 * @param purges how many have begun
 * @param purge the one that is unfinished, if any
 */
public record ViewRecord(
    Duration interval, SortedMap<String, Input> inputs, long purges, @Nullable Purge purge) {
  private static final String PREFIX = "tidewater.purge.v1.";

  private static final String INTERVAL = PREFIX + "interval-ms";
  private static final String INPUT = PREFIX + "input.";
  private static final String COUNT = PREFIX + "count";
  private static final String UNFINISHED = PREFIX + "unfinished";

  /**
   * One input.
   *
   * @param first the first generation of the view that read it
   * @param last the last generation that set out to
   * @param erasures its {@link ErasureCounts#done} that a purge has been begun for
   */
  public record Input(String uuid, int first, int last, long erasures) {
    /** As the count of an input that is no longer read: nothing of it outlasts the purge. */
    public static final long ALL = Long.MAX_VALUE;

    /** As the count of one that has taken the name of another, whose values may be left. */
    public static final long NONE = -1;

    public Input purgedOf(long count) {
      return new Input(uuid, first, last, count);
    }
  }

  /**
   * How far a purge has come.
   *
   * @param sequence that of a snapshot with no subject in its live rows or, once rewritten, in any
   *     of its files
   * @param fence changes to make the rewrites that are under way void
   */
  public record Purge(boolean isRewritten, long sequence, String fence) {
    public static Purge at(TableMetadata view, boolean isRewritten) {
      return new Purge(
          isRewritten, SnapshotMark.of(view.currentSnapshot()).sequence(), RandomIds.next());
    }

    public Purge fenced() {
      return new Purge(isRewritten, sequence, RandomIds.next());
    }
  }

  /** Reads it. A table that is no view has no inputs. */
  public static ViewRecord of(Map<String, String> properties) {
    SortedMap<String, Input> inputs = new TreeMap<>();
    PropertyUtil.propertiesWithPrefix(properties, INPUT)
        .forEach(
            (name, text) -> {
              String[] fields = text.split(";", -1);
              inputs.put(
                  name,
                  new Input(
                      fields[0],
                      Integer.parseInt(fields[1]),
                      Integer.parseInt(fields[2]),
                      Long.parseLong(fields[3])));
            });
    String[] purge = properties.getOrDefault(UNFINISHED, "").split(";", -1);
    return new ViewRecord(
        Duration.ofMillis(PropertyUtil.propertyAsLong(properties, INTERVAL, 0)),
        inputs,
        purges(properties),
        purge.length == 1
            ? null
            : new Purge(Boolean.parseBoolean(purge[0]), Long.parseLong(purge[1]), purge[2]));
  }

  /** How many purges of the table have begun. */
  public static long purges(Map<String, String> properties) {
    return PropertyUtil.propertyAsLong(properties, COUNT, 0);
  }

  /** Whether a purge has begun or gone on between two versions of a table. */
  public static boolean isPurgedBetween(TableMetadata earlier, TableMetadata later) {
    return Stream.of(COUNT, UNFINISHED)
        .anyMatch(name -> !earlier.property(name, "").equals(later.property(name, "")));
  }

  /** The same, with these inputs and a purge that begins at this version of the view. */
  public ViewRecord purging(SortedMap<String, Input> passed, TableMetadata view) {
    return new ViewRecord(interval, passed, purges + 1, Purge.at(view, false));
  }

  public ViewRecord with(Purge further) {
    return new ViewRecord(interval, inputs, purges, further);
  }

  /** The same, once the purge is finished. */
  public ViewRecord purged() {
    SortedMap<String, Input> left = new TreeMap<>(inputs);
    left.values().removeIf(input -> input.erasures == Input.ALL);
    return new ViewRecord(interval, left, purges, null);
  }

  /** Commits it. */
  public void writeTo(Table view) {
    Map<String, String> entries = new TreeMap<>();

    entries.put(INTERVAL, Long.toString(interval.toMillis()));
    entries.put(COUNT, Long.toString(purges));
    inputs.forEach(
        (name, input) ->
            entries.put(
                INPUT + name,
                input.uuid + ";" + input.first + ";" + input.last + ";" + input.erasures));
    if (purge != null) {
      entries.put(UNFINISHED, purge.isRewritten + ";" + purge.sequence + ";" + purge.fence);
    }
    UpdateProperties update = view.updateProperties();
    view.properties().keySet().stream()
        .filter(name -> name.startsWith(PREFIX) && !entries.containsKey(name))
        .forEach(update::remove);
    entries.forEach(update::set);
    update.commit();
  }
}
