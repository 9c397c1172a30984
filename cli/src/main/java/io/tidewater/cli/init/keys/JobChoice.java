package io.tidewater.cli.init.keys;

import io.tidewater.cli.init.columns.DraftColumn;
import io.tidewater.cli.init.columns.DraftColumns;
import io.tidewater.cli.init.fields.SampleNode;
import io.tidewater.cli.init.records.KafkaKeys;
import io.tidewater.cli.init.text.YamlWriter;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses between ingest and upsert for plain JSON, and writes the job's block. An upsert drops
 * records, so it takes evidence; without any, it is only offered.
 */
public final class JobChoice {
  private static final int MAX_IDS = 12;

  private final DraftColumns columns;
  private final SampleRows rows;
  private final KafkaKeys kafkaKeys;
  private final String subject;
  private final @Nullable DeleteMark mark;
  private final List<DraftColumn> ids;
  private final KafkaKeys.@Nullable Match inKafka;
  private final @Nullable DraftColumn unique;
  private final @Nullable VersionEvidence likeliest;
  private final @Nullable String evidence;

  public JobChoice(
      DraftColumns columns, List<SampleNode.Fields> records, KafkaKeys kafkaKeys, String subject) {
    this.columns = columns;
    this.rows = new SampleRows(columns.all(), records);
    this.kafkaKeys = kafkaKeys;
    this.subject = subject;
    mark = DeleteMark.find(rows.columns()).orElse(null);
    List<DraftColumn> complete =
        rows.columns().stream()
            .filter(rows::isComplete)
            .sorted(Comparator.comparingInt(column -> column.words().rankAsIdOf(subject)))
            .toList();
    ids = complete.stream().filter(column -> column.words().isId()).limit(MAX_IDS).toList();
    inKafka =
        kafkaKeys
            .match(complete.stream().map(column -> column.from().get(0)).toList())
            .orElse(null);
    unique = ids.stream().filter(this::identifiesARecord).findFirst().orElse(null);
    List<VersionEvidence> keys = possibleKeys();
    if (deletesByTombstone()) {
      likeliest = keys.get(0);
      evidence = "The sample has tombstones, which delete their Kafka key";
    } else {
      Optional<VersionEvidence> proven =
          keys.stream()
              .filter(key -> key.evidence().isPresent())
              .max(Comparator.comparingInt(VersionEvidence::keys));
      likeliest = proven.or(() -> keys.stream().findFirst()).orElse(null);
      evidence = proven.flatMap(VersionEvidence::evidence).orElse(null);
    }
  }

  /** The fields of the upsert's key; none if the job is an ingest. */
  public List<String> provenKey() {
    return evidence == null || likeliest == null
        ? List.of()
        : likeliest.key().stream().map(column -> column.from().get(0)).toList();
  }

  /** Whether the records are numbered partial updates, whatever their topics and kinds. */
  public boolean mergesAllRecords() {
    return evidence != null
        && likeliest != null
        && !deletesByTombstone()
        && likeliest.shareACounter()
        && likeliest.lostByWholeRows().isPresent();
  }

  /** The column that the table is best spread by, if it has a key. */
  public Optional<String> key() {
    DraftColumn key =
        evidence != null && likeliest != null
            ? likeliest.key().get(likeliest.key().size() - 1)
            : dedupes() ? unique : null;
    return Optional.ofNullable(key).map(DraftColumn::name);
  }

  public void writeJob(YamlWriter yaml) {
    if (evidence != null) {
      yaml.comment(
          0,
          evidence
              + ", so records are versions of rows, and the newest stays. To keep every record, write ingest and remove the upsert block.");
    } else if (unique != null) {
      yaml.comment(0, unique.shown() + " tells the records apart, so each becomes a row.");
    } else if (likeliest != null) {
      yaml.comment(
          0,
          "An id repeats, but nothing shows that a record replaces another, so each becomes a row.");
    } else {
      yaml.comment(0, "No field that every record has looks like its id, so each becomes a row.");
    }
    yaml.line(0, "job: " + (evidence != null ? "upsert" : "ingest"));
  }

  /** Writes what belongs in the {@code source} block. */
  public void writeSource(YamlWriter yaml, UnaryOperator<String> keyFormat) {
    if (inKafka != null && deletesByTombstone()) {
      yaml.line(1, "key-format: " + keyFormat.apply(inKafka.format()));
    } else if (kafkaKeys.tombstones() > 0) {
      yaml.comment(1, "No field holds the Kafka key, so the sample's tombstones are dead letters.");
    }
  }

  public void writeBlock(YamlWriter yaml, String eventTime) {
    if (evidence != null && likeliest != null) {
      upsert(likeliest, eventTime).write(yaml);
      return;
    }
    if (unique != null) {
      yaml.gap();
      yaml.comment(
          0,
          dedupes()
              ? "Some records are in the sample twice; this keeps one of each."
              : "To keep one row of a record that is sent twice:");
      yaml.line(0, (dedupes() ? "" : "# ") + "ingest:");
      yaml.line(
          0, (dedupes() ? "" : "# ") + "  dedupe-by: " + YamlWriter.list(List.of(unique.name())));
    }
    if (likeliest != null) {
      upsert(likeliest, eventTime)
          .offer(yaml, "change the job to upsert" + (dedupes() ? ", remove the ingest block" : ""));
    }
  }

  private UpsertBlock upsert(VersionEvidence versions, String eventTime) {
    var block = new UpsertBlock(versions.key().stream().map(DraftColumn::name).toList(), "");
    DraftColumn order = versions.order().orElse(null);
    if (deletesByTombstone()) {
      block.orderAsKafka("a tombstone has no other version");
    } else if (order == null) {
      block.orderBy(List.of(eventTime), "the latest wins");
    } else if (!rows.isComplete(order) || versions.wouldLoseADelete(order)) {
      block.orderAsKafka("a delete has no " + order.shown() + " of its own");
    } else {
      block.orderBy(List.of(order.name()), "the highest wins");
    }
    versions.lostByWholeRows().ifPresent(block::partial);
    if (mark != null && (mark.isCertain() || evidence != null)) {
      block.deleteWhen(mark);
    }
    return block;
  }

  /** The Kafka key first, and then each id, as far as they repeat. */
  private List<VersionEvidence> possibleKeys() {
    Stream<List<DraftColumn>> ofKafka =
        Stream.ofNullable(inKafka).map(match -> match.fields().stream().map(columns::of).toList());
    return Stream.concat(
            ofKafka, ids.stream().filter(id -> !id.words().isIdOfAMessage()).map(this::withScope))
        .map(key -> new VersionEvidence(rows, key, subject, mark))
        .filter(key -> key.keys() < rows.size() || deletesByTombstone())
        .toList();
  }

  /** Two tenants may each have an order 1. */
  private List<DraftColumn> withScope(DraftColumn id) {
    List<List<Integer>> groups = rows.groups(List.of(id));
    return Stream.concat(
            ids.stream().filter(other -> other.words().isScope() && rows.varies(other, groups)),
            Stream.of(id))
        .toList();
  }

  private boolean deletesByTombstone() {
    return inKafka != null && kafkaKeys.tombstones() > 0;
  }

  // A user's id can be unique in a short sample by chance.
  private boolean identifiesARecord(DraftColumn id) {
    return rows.count(id) == rows.size()
        && (id.words().isIdOf(subject) || !id.words().isReference());
  }

  /** Only an id of the record itself is sure to tell later records apart too. */
  private boolean dedupes() {
    return evidence == null
        && unique != null
        && rows.hasCopies()
        && (unique.words().isIdOf(subject) || unique.words().isIdOfAnEvent());
  }
}
