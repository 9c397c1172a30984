package io.tidewater.jobs.rollup;

import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.progress.Progress;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.kafka.common.TopicPartition;

/** The offsets whose events are in Flink's state. */
final class SeenOffsets implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Topic, partition, epoch and the next offset. */
  static final TypeInformation<Tuple4<String, Integer, Integer, Long>> ENTRY =
      Types.TUPLE(Types.STRING, Types.INT, Types.INT, Types.LONG);

  private record Place(int epoch, long offset) implements Serializable {}

  private static final Comparator<Place> ORDER =
      Comparator.comparingInt(Place::epoch).thenComparingLong(Place::offset);
  private static final Place START = new Place(0, 0);

  private final Map<TopicPartition, Place> next = new HashMap<>();
  private final Map<String, Integer> epochs = new HashMap<>();

  void add(Tuple4<String, Integer, Integer, Long> entry) {
    next.merge(
        new TopicPartition(entry.f0, entry.f1),
        new Place(entry.f2, entry.f3),
        BinaryOperator.maxBy(ORDER));
  }

  void add(Reading.Report report) {
    report
        .starts()
        .forEach(
            (name, topic) -> {
              epochs.put(name, topic.epoch());
              // The sink stores these too, and nothing before them is left to see.
              topic
                  .offsets()
                  .forEach(
                      (partition, offset) ->
                          add(Tuple4.of(name, partition, topic.epoch(), offset)));
            });
    add(
        Tuple4.of(
            report.topic(),
            report.partition(),
            epochs.getOrDefault(report.topic(), 0),
            report.to()));
  }

  void add(Progress progress) {
    entriesOf(progress).forEach(this::add);
  }

  boolean includes(String topic, int partition, int epoch, long offset) {
    return ORDER.compare(
            new Place(epoch, offset),
            next.getOrDefault(new TopicPartition(topic, partition), START))
        < 0;
  }

  boolean covers(Progress progress) {
    return entriesOf(progress).stream()
        .allMatch(
            entry ->
                next.containsKey(new TopicPartition(entry.f0, entry.f1))
                    && includes(entry.f0, entry.f1, entry.f2, entry.f3 - 1));
  }

  List<Tuple4<String, Integer, Integer, Long>> entries() {
    return next.entrySet().stream()
        .map(
            entry ->
                Tuple4.of(
                    entry.getKey().topic(),
                    entry.getKey().partition(),
                    entry.getValue().epoch,
                    entry.getValue().offset))
        .toList();
  }

  private static List<Tuple4<String, Integer, Integer, Long>> entriesOf(Progress progress) {
    return progress.topics().entrySet().stream()
        .flatMap(
            topic ->
                topic.getValue().offsets().entrySet().stream()
                    .map(
                        offset ->
                            Tuple4.of(
                                topic.getKey(),
                                offset.getKey(),
                                topic.getValue().epoch(),
                                offset.getValue())))
        .toList();
  }
}
