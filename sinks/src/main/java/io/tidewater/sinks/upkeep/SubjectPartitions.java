package io.tidewater.sinks.upkeep;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import java.net.URLDecoder;
import java.time.DateTimeException;
import java.util.Base64;
import java.util.Collection;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Finds subjects among the partitions that a snapshot's summary names.
 *
 * @param sources the banned columns that the table is partitioned by
 */
record SubjectPartitions(Collection<NestedField> sources, BannedSubjects bans) {
  boolean areNamedIn(Snapshot snapshot) {
    return Stream.ofNullable(snapshot.summary())
        .flatMap(summary -> summary.keySet().stream())
        .filter(key -> key.startsWith(SnapshotSummary.CHANGED_PARTITION_PREFIX))
        .flatMap(key -> Stream.of(key.split("/", -1)))
        .map(field -> URLDecoder.decode(field.substring(field.indexOf('=') + 1), UTF_8))
        .anyMatch(text -> sources.stream().anyMatch(source -> isSubject(source, text)));
  }

  private boolean isSubject(NestedField source, String text) {
    try {
      Type type = source.type();
      return bans.has(
          source.fieldId(),
          switch (type.typeId()) {
            case TIME, TIMESTAMP, TIMESTAMP_NANO -> Literal.of(text).to(type).value();
            case BINARY, FIXED -> Base64.getDecoder().decode(text);
            default -> Conversions.fromPartitionString(type, text);
          });
    } catch (IllegalArgumentException | DateTimeException ofAnotherField) {
      return false;
    }
  }
}
