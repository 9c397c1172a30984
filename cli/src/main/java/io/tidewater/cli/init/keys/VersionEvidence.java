package io.tidewater.cli.init.keys;

import io.tidewater.cli.init.columns.DraftColumn;
import io.tidewater.cli.init.fields.FieldNameWords;
import io.tidewater.cli.init.fields.SampleNode;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * Weighs whether the records that share a key are versions of one row. That a key repeats is no
 * evidence: so does the user of page views, and the account in a ledger.
 */
final class VersionEvidence {
  private final SampleRows rows;
  private final List<DraftColumn> key;
  private final FieldNameWords id;
  private final boolean isOwnId;
  private final @Nullable DeleteMark mark;
  private final List<List<Integer>> lives;

  /** Each key's records, without its deletes. */
  private final List<List<Integer>> writes;

  /**
   * Looks at one key.
   *
   * @param key ends with the id
   * @param subject what the sample is named for
   */
  VersionEvidence(
      SampleRows rows, List<DraftColumn> key, String subject, @Nullable DeleteMark mark) {
    this.rows = rows;
    this.key = key;
    this.id = key.get(key.size() - 1).words();
    this.isOwnId = id.isIdOf(subject);
    this.mark = mark;
    this.lives = rows.groups(key);
    this.writes =
        lives.stream().map(life -> life.stream().filter(row -> !isDelete(row)).toList()).toList();
  }

  List<DraftColumn> key() {
    return key;
  }

  int keys() {
    return lives.size();
  }

  /** What shows that they are versions, as the start of a sentence. */
  Optional<String> evidence() {
    if (!id.is("id") && columns(this::namesEachRecord).findAny().isPresent()) {
      return Optional.empty();
    }
    return byRevision().or(this::byTimes).or(this::byOperations);
  }

  /** The column that tells which version is the newest, if one other than the event time does. */
  Optional<DraftColumn> order() {
    return Stream.concat(counters(), updatedAt().stream()).findFirst();
  }

  /** A column that whole rows would lose, if the versions are partial updates. */
  Optional<DraftColumn> lostByWholeRows() {
    Optional<DraftColumn> order = order();
    List<DraftColumn> content =
        columns(
                column ->
                    !isAboutDelivery(column)
                        && !(isInEveryWrite(column) && describesRecord(column)))
            .toList();
    List<List<Integer>> inOrder =
        writes.stream()
            .map(
                life ->
                    life.stream()
                        .sorted(
                            Comparator.comparingLong(
                                row -> order.map(column -> rank(column, row)).orElse(0L)))
                        .toList())
            .toList();
    return new PartialEvidence(rows, inOrder, content).lost();
  }

  /**
   * Whether one counter numbers all records of each key. Those of several topics or kinds are then
   * of one row, unless the key is a bare id, which different things have too.
   */
  boolean shareACounter() {
    return counters()
        .findFirst()
        .filter(counter -> !id.is("id") || lives.stream().allMatch(life -> hasNoGap(counter, life)))
        .isPresent();
  }

  private boolean hasNoGap(DraftColumn counter, List<Integer> life) {
    LongSummaryStatistics ranks =
        life.stream().mapToLong(row -> rank(counter, row)).summaryStatistics();
    return ranks.getMax() - ranks.getMin() < life.size();
  }

  private long rank(DraftColumn order, int row) {
    Object value = rows.value(order, row);
    return value instanceof TimestampData time
        ? time.getMillisecond()
        : value instanceof Long number ? number : 0;
  }

  private boolean describesRecord(DraftColumn column) {
    FieldNameWords words = column.words();
    return column.guess().isTimestamp()
        || words.isRevision()
        || words.isKind()
        || words.isOperation()
        || (mark != null && mark.isIn(column));
  }

  /** Whether a delete has no value in this column, or a zero where no other record has one. */
  boolean wouldLoseADelete(DraftColumn order) {
    Predicate<Integer> isBlank = row -> rows.get(row).at(order.from()).isBlank();
    return lives.stream().flatMap(List::stream).filter(this::isDelete).anyMatch(isBlank)
        && (order.guess().isTimestamp()
            || writes.stream().flatMap(List::stream).noneMatch(isBlank)
            || lives.stream().anyMatch(life -> endsInALowerDelete(life, isBlank)));
  }

  private boolean endsInALowerDelete(List<Integer> life, Predicate<Integer> isBlank) {
    int last = life.get(life.size() - 1);
    return isDelete(last) && isBlank.test(last) && !life.stream().allMatch(isBlank);
  }

  private Optional<String> byRevision() {
    return counters()
        .filter(counter -> counter.words().isRevisionOf(id) ? !isOfEvents(counter) : id.is("id"))
        .findFirst()
        .map(
            counter -> "%s tells apart the records of each %s".formatted(counter.shown(), shown()));
  }

  // An event store numbers the events of an account as its versions, though each is a fact of its
  // own.
  private boolean isOfEvents(DraftColumn counter) {
    return !counter.words().has("revision", "rev")
        && (varies(column -> column.words().isKind() && !DeleteMark.namesOnlyChanges(column))
            || (id.isReference() && varies(column -> column.words().isMovement())));
  }

  private Optional<String> byTimes() {
    Optional<DraftColumn> updated = updatedAt();
    List<DraftColumn> created = columns(column -> column.words().isCreatedAt(id)).toList();
    if (updated.isEmpty() || created.stream().anyMatch(column -> rows.varies(column, writes))) {
      return Optional.empty();
    }
    String moves = "%s moves on for one %s".formatted(updated.get().shown(), shown());
    Optional<DraftColumn> constant =
        created.stream()
            .filter(column -> column.guess().isScalar() && !column.guess().values().isEmpty())
            .findFirst();
    if (constant.isPresent()
        && !(id.isReference() && varies(column -> column.words().isMovement()))) {
      return Optional.of(moves + " while " + constant.get().shown() + " stays");
    }
    boolean isOfARow =
        id.is("id")
            || (varies(column -> column.words().endsIn("status", "state"))
                && (isOwnId || !id.isReference())
                && !varies(column -> column.words().isMovement() || column.words().isKind()));
    return isOfARow ? Optional.of(moves) : Optional.empty();
  }

  private Optional<String> byOperations() {
    Optional<DraftColumn> operation =
        columns(column -> column.words().isOperation() && DeleteMark.namesOnlyChanges(column))
            .findFirst();
    if (operation.isPresent()
        && lives.stream().anyMatch(life -> isCreatedTwice(life, operation.get()))) {
      return Optional.empty();
    }
    if (operation.isPresent()
        && (isOwnId || !id.isReference())
        && operation.get().guess().texts().stream().anyMatch(DeleteMark::isUpdate)) {
      return Optional.of(operation.get().shown() + " says that records update their " + shown());
    }
    List<Integer> deletes = lives.stream().flatMap(List::stream).filter(this::isDelete).toList();
    boolean deletesByKey =
        mark != null
            && !deletes.isEmpty()
            && deletes.size() < rows.size()
            && (id.is("id")
                || (mark.isCertain()
                    && (deletes.stream().allMatch(this::isBare)
                        || writes.stream().allMatch(life -> life.size() <= 1))));
    return deletesByKey ? Optional.of("A record deletes its " + shown()) : Optional.empty();
  }

  private boolean isCreatedTwice(List<Integer> life, DraftColumn operation) {
    long creates =
        life.stream()
            .filter(row -> DeleteMark.isCreate(rows.value(operation, row).toString()))
            .count();
    return creates > 1 + life.stream().filter(this::isDelete).count();
  }

  /** Whether a delete says nothing of its row but the key, although other records do. */
  private boolean isBare(int delete) {
    List<DraftColumn> content =
        columns(
                column ->
                    !isAboutDelivery(column)
                        && !column.guess().isTimestamp()
                        && !column.words().isRevision()
                        && !(mark != null && mark.isIn(column)))
            .toList();
    return !content.isEmpty()
        && content.stream().allMatch(column -> rows.get(delete).at(column.from()).isBlank());
  }

  /**
   * The whole numbers that differ between any two versions of a key; the row's own revision first.
   */
  private Stream<DraftColumn> counters() {
    return columns(column -> column.words().isRevision() && column.guess().type() == Simple.LONG)
        .filter(column -> isInEveryWrite(column) && ties(column) == 0 && movesOn(column))
        .sorted(Comparator.comparing(column -> !column.words().isRevisionOf(id)));
  }

  // Two updates may fall into one second, so a few ties are allowed.
  private Optional<DraftColumn> updatedAt() {
    return columns(column -> column.words().isUpdatedAt(id) && column.guess().isTimestamp())
        .filter(column -> isInEveryWrite(column) && movesOn(column))
        .filter(column -> ties(column) * 10 <= rows.size() - lives.size())
        .findFirst();
  }

  private boolean movesOn(DraftColumn column) {
    return rows.varies(column, writes.stream().anyMatch(life -> life.size() > 1) ? writes : lives);
  }

  private boolean isInEveryWrite(DraftColumn column) {
    return writes.stream()
        .flatMap(List::stream)
        .noneMatch(row -> rows.value(column, row).equals(SampleNode.NULL));
  }

  /** How many records differ from another with the same key and the same value in this column. */
  private long ties(DraftColumn order) {
    List<DraftColumn> content = columns(column -> !isAboutDelivery(column)).toList();
    return writes.stream()
        .filter(life -> life.size() > 1)
        .flatMap(life -> rows.groups(life, List.of(order)).stream())
        .filter(tied -> tied.size() > 1)
        .mapToLong(tied -> rows.groups(tied, content).size() - 1)
        .sum();
  }

  /** Whether this is an id of the thing that each record is about, as of a payment or a view. */
  private boolean namesEachRecord(DraftColumn column) {
    return column.words().isId()
        && !isAboutDelivery(column)
        && !column.words().isReference()
        && rows.isComplete(column)
        && rows.groups(writes.stream().flatMap(List::stream).toList(), List.of(column)).size()
            > lives.size();
  }

  private static boolean isAboutDelivery(DraftColumn column) {
    return column.words().isIdOfAMessage()
        || (column.guess().isTimestamp() && column.words().isDeliveryTime());
  }

  private boolean varies(Predicate<DraftColumn> which) {
    return columns(which).anyMatch(column -> rows.varies(column, writes));
  }

  private Stream<DraftColumn> columns(Predicate<DraftColumn> which) {
    return rows.columns().stream()
        .filter(column -> key.stream().noneMatch(part -> part.name().equals(column.name())))
        .filter(which);
  }

  private boolean isDelete(int row) {
    return mark != null && mark.matches(rows.get(row));
  }

  private String shown() {
    return key.get(key.size() - 1).shown();
  }
}
