package io.tidewater.jobs.health;

import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.LogTruncations;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.internal.flow.ResumePoints;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Asks the brokers for the {@link ConsumerLag} of any number of tables, within one deadline. */
final class LagQuery {
  private record Findings(Map<TopicPartition, PartitionLag> partitions, List<String> breaks) {}

  /** A table's offset in a partition, with the leader epoch of what it read last. */
  private record Place(Findings table, TopicPartition partition, long offset, int leaderEpoch) {}

  private final KafkaAccess kafka;
  private final Admin admin;
  private final Consumer<byte[], byte[]> consumer;
  private final Deadline deadline;
  private final List<Place> places = new ArrayList<>();

  LagQuery(KafkaAccess kafka, HealthClients clients, Deadline deadline) {
    this.kafka = kafka;
    this.admin = clients.admin();
    this.consumer = clients.consumer();
    this.deadline = deadline;
  }

  /** In the order of the tables. */
  List<ConsumerLag> run(List<TableOffsets> tables)
      throws ExecutionException, InterruptedException, TimeoutException {
    Set<String> names = new HashSet<>();
    tables.forEach(table -> names.addAll(table.topics()));
    var facts = new TopicFacts(admin, names, deadline);
    List<Findings> all = new ArrayList<>();
    for (TableOffsets table : tables) {
      var found = new Findings(new LinkedHashMap<>(), new ArrayList<>());
      for (String topic : table.topics()) {
        add(topic, table, facts, found);
      }
      all.add(found);
    }
    addTruncations();
    var records = new NextRecords(consumer, deadline);
    all.forEach(found -> found.partitions.forEach(records::want));
    records.read();
    all.forEach(found -> found.partitions.replaceAll(records::complete));
    return all.stream()
        .map(
            found ->
                new ConsumerLag(List.copyOf(found.partitions.values()), List.copyOf(found.breaks)))
        .toList();
  }

  private void add(String name, TableOffsets table, TopicFacts facts, Findings found)
      throws ExecutionException, InterruptedException, TimeoutException {
    TopicPosition position = table.live().topics().get(name);
    TopicDescription topic = facts.describe(name);
    if (topic == null) {
      if (position != null) {
        found.breaks.add("Topic %s no longer exists.".formatted(name));
      }
      return;
    }
    Map<Integer, Long> offsets = Map.of();
    if (position == null) {
      offsets = facts.startOf(topic, table.start());
    } else if (TopicIds.continues(position.id(), String.valueOf(topic.topicId()))) {
      offsets = position.offsets();
      ResumePoints.leaderEpochs(table.live(), name)
          .forEach(
              (number, epoch) -> {
                if (number < topic.partitions().size()) {
                  places.add(
                      new Place(
                          found,
                          new TopicPartition(name, number),
                          position.offsets().getOrDefault(number, 0L),
                          epoch));
                }
              });
    } else {
      found.breaks.add("Topic %s was deleted and recreated.".formatted(name));
    }
    facts
        .lagIn(topic, offsets)
        .forEach(
            (partition, lag) -> {
              if (facts.isPastTheEnd(partition, lag.next())) {
                found.breaks.add(
                    "The table's offset %s is past the end of %s."
                        .formatted(lag.next(), partition));
              }
              found.partitions.put(partition, lag);
            });
  }

  /** The furthest place of a leader epoch answers for all others of that epoch in its partition. */
  private void addTruncations() throws ExecutionException, InterruptedException {
    places.sort(Comparator.comparingLong(Place::offset).reversed());
    while (!places.isEmpty()) {
      Map<TopicPartition, Place> furthest = new HashMap<>();
      places.forEach(place -> furthest.putIfAbsent(place.partition, place));
      Map<TopicPartition, OffsetAndMetadata> asked = new HashMap<>();
      furthest.forEach(
          (partition, place) ->
              asked.put(partition, LogTruncations.place(place.offset, place.leaderEpoch)));
      var truncated = LogTruncations.find(kafka, admin, asked, deadline.left());
      Predicate<Place> isAnswered =
          place ->
              place.leaderEpoch
                  == Objects.requireNonNull(furthest.get(place.partition)).leaderEpoch;
      for (Place place : places) {
        Optional<OffsetAndMetadata> intactUpTo = truncated.get(place.partition);
        if (isAnswered.test(place)
            && intactUpTo != null
            && intactUpTo.map(end -> end.offset() < place.offset).orElse(true)) {
          place.table.breaks.add(
              "The log of %s was truncated before the table's offset.".formatted(place.partition));
        }
      }
      places.removeIf(isAnswered);
    }
  }
}
