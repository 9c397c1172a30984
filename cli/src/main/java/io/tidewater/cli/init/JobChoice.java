package io.tidewater.cli.init;

import io.tidewater.cli.init.Node.Fields;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Chooses between ingest and upsert for plain JSON, and writes the job's block. */
final class JobChoice {
  // Well below the limit on a key and its version together.
  private static final int MAX_KEY_LENGTH = 1000;

  private final List<Fields> records;
  private final int distinctRecords;
  private final @Nullable DraftColumn revision;
  private final @Nullable DraftColumn unique;
  private final @Nullable DraftColumn repeating;
  private final @Nullable DeleteMark deleteMark;
  private final boolean upsert;

  JobChoice(List<DraftColumn> columns, List<Fields> records, String pipelineName) {
    this.records = records;
    distinctRecords = new HashSet<>(records).size();
    revision = columns.stream().filter(this::isRevision).findFirst().orElse(null);
    deleteMark = DeleteMark.find(columns).orElse(null);
    List<DraftColumn> ids =
        columns.stream()
            .filter(column -> column.words().isId() && canBeKey(column))
            .sorted(Comparator.comparingInt(column -> idRank(column.words(), pipelineName)))
            .toList();
    unique = ids.stream().filter(id -> count(id) == distinctRecords).findFirst().orElse(null);
    repeating =
        ids.stream()
            .filter(id -> count(id) < distinctRecords)
            .min(Comparator.comparing(id -> !hasOneRecordPerRevision(id)))
            .orElse(null);
    // Beside an id of the event, one that repeats is usually a reference, such as user_id.
    upsert =
        repeating != null
            && (unique == null
                || idRank(repeating.words(), pipelineName) < idRank(unique.words(), pipelineName)
                || (unique.words().has("event", "message", "change", "request", "trace")
                    && (deleteMark != null || hasOneRecordPerRevision(repeating))));
  }

  /** Lower for a likelier key: {@code id}, then {@code order_id} among orders, then any other. */
  static int idRank(Words id, String subject) {
    if (id.all().size() == 1) {
      return id.is("id") ? 0 : 1;
    }
    String stem = id.all().get(0).replaceFirst("y$", "");
    return Words.of(subject).all().stream().anyMatch(word -> word.startsWith(stem)) ? 1 : 2;
  }

  static boolean isKeyType(@Nullable ColumnType type) {
    return type != null
        && !type.isNested()
        && type != Simple.DOUBLE
        && type != Simple.FLOAT
        && type != Simple.BOOLEAN;
  }

  /** The column that the table is keyed by, if any. */
  Optional<String> key() {
    DraftColumn key = upsert ? repeating : distinctRecords < records.size() ? unique : null;
    return Optional.ofNullable(key).map(DraftColumn::name);
  }

  void writeJob(Yaml yaml) {
    if (upsert && repeating != null) {
      yaml.comment(
          0,
          "%s repeats (%s values in %s records), so records look like versions of rows, and the newest stays. To keep every record, write ingest and remove the upsert block."
              .formatted(repeating.shown(), count(repeating), records.size()));
    } else if (unique != null) {
      yaml.comment(0, unique.shown() + " tells the records apart, so each becomes a row.");
    } else {
      yaml.comment(0, "No field that every record has looks like an id, so each becomes a row.");
    }
    yaml.line(0, "job: " + (upsert ? "upsert" : "ingest"));
  }

  void writeBlock(Yaml yaml) {
    if (upsert && repeating != null) {
      writeUpsert(yaml, repeating);
    } else if (unique != null) {
      yaml.gap();
      boolean active = key().isPresent();
      yaml.comment(
          0,
          active
              ? "Some records are in the sample twice; this keeps one of each."
              : "To keep one row of a record that is sent twice:");
      yaml.line(0, (active ? "" : "# ") + "ingest:");
      yaml.line(0, (active ? "" : "# ") + "  dedupe-by: " + Yaml.list(List.of(unique.name())));
    }
  }

  private void writeUpsert(Yaml yaml, DraftColumn key) {
    yaml.gap();
    yaml.line(0, "upsert:");
    yaml.line(1, "key: " + Yaml.list(List.of(key.name())));
    if (revision != null) {
      yaml.line(1, "order-by: " + Yaml.list(List.of(revision.name())), "the highest wins");
    } else {
      yaml.comment(1, "No field looks like a revision, so the latest event time wins.");
    }
    if (deleteMark != null) {
      deleteMark.write(yaml);
    }
  }

  private boolean isRevision(DraftColumn column) {
    return column.words().isRevision()
        && column.guess().type() == Simple.LONG
        && canBeKey(column)
        && count(column) > 1;
  }

  private boolean canBeKey(DraftColumn column) {
    Guess guess = column.guess();
    return isKeyType(guess.type())
        && guess.values().size() == records.size()
        && guess.texts().stream().allMatch(text -> text.length() <= MAX_KEY_LENGTH);
  }

  private static int count(DraftColumn column) {
    return new HashSet<>(column.guess().texts()).size();
  }

  private boolean hasOneRecordPerRevision(DraftColumn id) {
    if (revision == null) {
      return false;
    }
    List<String> ids = id.guess().texts();
    List<String> revisions = revision.guess().texts();
    long versions =
        IntStream.range(0, ids.size())
            .mapToObj(i -> List.of(ids.get(i), revisions.get(i)))
            .distinct()
            .count();
    // A few may have been sent again with another time or event id.
    return versions * 10 >= distinctRecords * 9L;
  }
}
