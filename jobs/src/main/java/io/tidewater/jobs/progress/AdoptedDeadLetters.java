package io.tidewater.jobs.progress;

import io.tidewater.sinks.model.LongProperty;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.jspecify.annotations.Nullable;

/**
 * The dead letters that belonged to no table, and were copied for this one before it had read
 * anything. No job has counted them, so a property of the table of rows does.
 *
 * @param topicId of the dead-letter topic
 * @param ends by partition, the offset after the last copy
 */
public record AdoptedDeadLetters(
    long count, String topic, String topicId, Map<Integer, Long> ends) {
  public static final AdoptedDeadLetters NONE = new AdoptedDeadLetters(0, "", "", Map.of());

  private static final String PROPERTY = "tidewater.adopted.v1";

  /** A table that does not exist yet is null. */
  public static AdoptedDeadLetters in(@Nullable Table table) {
    String text = table == null ? "" : LongProperty.read(table.properties(), PROPERTY);
    if (text.isEmpty()) {
      return NONE;
    }
    String[] fields = text.split(";", -1);
    Map<Integer, Long> ends = new HashMap<>();
    for (String end : fields[3].split(",", -1)) {
      String[] parts = end.split(":", -1);
      ends.put(Integer.valueOf(parts[0]), Long.valueOf(parts[1]));
    }
    return new AdoptedDeadLetters(Long.parseLong(fields[0]), fields[1], fields[2], ends);
  }

  /** Takes the place of what the table had. There must be at least one. */
  public void storeIn(Table table) {
    String text =
        String.join(
            ";",
            Long.toString(count),
            topic,
            topicId,
            new TreeMap<>(ends)
                .entrySet().stream()
                    .map(end -> end.getKey() + ":" + end.getValue())
                    .collect(Collectors.joining(",")));
    UpdateProperties update = table.updateProperties();
    LongProperty.split(PROPERTY, text).forEach(update::set);
    update.commit();
  }
}
