package io.tidewater.cli.many.faults;

import static java.time.temporal.ChronoUnit.HOURS;
import static java.util.stream.Collectors.groupingBy;

import io.tidewater.sinks.progress.TopicPosition;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A table of the simulation, which takes the records of one type from one topic, and its oracle.
 */
record ModelTable(String name, Kind kind, String topic, String type) {
  enum Kind {
    INGEST("job: ingest", "id n"),
    UPSERT(
        "job: upsert, upsert: {key: [id], order-by: [n], delete-when: {field: op, equals: DELETE}}",
        "id n"),
    HISTORY("job: history, history: {key: [id]}", "id n is_current"),
    ROLLUP(
        "job: rollup, rollup: {window: {tumbling: 1h}, group-by: [id], aggregates: {events: count(), total: sum(n)}}",
        "id events total");

    final String options;
    final String columns;

    Kind(String options, String columns) {
      this.options = options;
      this.columns = columns;
    }
  }

  String entry(String moreOptions) {
    return "  - {%s, topics: [%s], when: {field: type, equals: %s}, table: {name: %s}%s}\n"
        .formatted(kind.options, topic, type, name, moreOptions);
  }

  /** The records of its topic that lie before these offsets. */
  List<SentRecord> read(List<SentRecord> sent, Map<String, TopicPosition> offsets) {
    TopicPosition position = offsets.get(topic);
    return sent.stream()
        .filter(record -> record.topic().equals(topic) && position != null)
        .filter(record -> record.offset() < position.offsets().getOrDefault(record.partition(), 0L))
        .toList();
  }

  List<SentRecord> taken(List<SentRecord> read) {
    return read.stream().filter(record -> record.isGood() && record.type().equals(type)).toList();
  }

  /** A table that a field names leaves an unreadable record to the job's search for such tables. */
  List<SentRecord> dead(List<SentRecord> read) {
    return read.stream()
        .filter(
            record ->
                record.form() == SentRecord.Form.NOT_JSON
                    ? !name.startsWith("by_type.")
                    : !record.isGood() && record.type().equals(type))
        .toList();
  }

  /** Its columns' texts once it has these records, with every window closed. */
  List<String> rows(List<SentRecord> taken) {
    Stream<String> rows =
        switch (kind) {
          case INGEST -> taken.stream().map(ModelTable::text);
          case UPSERT ->
              groups(taken, SentRecord::id)
                  .map(ModelTable::newest)
                  .filter(record -> record.form() != SentRecord.Form.DELETE)
                  .map(ModelTable::text);
          case HISTORY ->
              groups(taken, SentRecord::id)
                  .flatMap(
                      all -> all.stream().map(one -> text(one) + " " + one.equals(newest(all))));
          case ROLLUP ->
              groups(taken, record -> List.of(record.id(), record.at().truncatedTo(HOURS)))
                  .map(
                      all ->
                          "%s %d %d"
                              .formatted(
                                  all.get(0).id(),
                                  all.size(),
                                  all.stream().mapToLong(SentRecord::n).sum()));
        };
    return rows.sorted().toList();
  }

  private static Stream<List<SentRecord>> groups(
      List<SentRecord> records, Function<SentRecord, Object> key) {
    return records.stream().collect(groupingBy(key)).values().stream();
  }

  private static SentRecord newest(Collection<SentRecord> versions) {
    return versions.stream().max(Comparator.comparingLong(SentRecord::n)).orElseThrow();
  }

  private static String text(SentRecord record) {
    return record.id() + " " + record.n();
  }
}
