package io.tidewater.cli.init;

import io.tidewater.cli.init.columns.DraftColumns;
import io.tidewater.cli.init.fields.FieldNameWords;
import io.tidewater.cli.init.fields.SampleNode;
import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.cli.init.keys.DeleteMark;
import io.tidewater.cli.init.keys.JobChoice;
import io.tidewater.cli.init.records.Sample;
import io.tidewater.cli.topic.InputRecord;
import io.tidewater.jobs.pipeline.many.NameText;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The field that tells a sample's kinds of event apart. Its values are kinds only if their records
 * have fields of their own: a record gains fields as its status moves on, but does not trade them.
 *
 * @param path from the top of a record
 */
record KindField(List<String> path) {
  private static final int MAX_KINDS = 50;
  private static final int MAX_TRIED = 8;
  private static final int MAX_DEPTH = 3;
  private static final int MAX_PATHS = 5_000;
  private static final double USUAL_SHARE = 0.9;

  /** How far the records of two values are apart. */
  private enum Contrast {
    NONE,
    /** Each has a field that the other never has. */
    SOME,
    /** Each has several, and no fewer than they share. */
    STARK
  }

  /** The fields of the records with one value. */
  private static final class KindShape {
    final Map<List<String>, Integer> counts = new HashMap<>();
    final Set<List<String>> holders = new HashSet<>();
    int records;

    long ownAgainst(KindShape other) {
      return usual()
          .filter(field -> !other.mayHave(field) && !other.holders.contains(field))
          .count();
    }

    /** A null may stand for an object that others have. */
    boolean mayHave(List<String> field) {
      return IntStream.rangeClosed(1, field.size())
          .anyMatch(size -> counts.containsKey(field.subList(0, size)));
    }

    Stream<List<String>> usual() {
      return counts.entrySet().stream()
          .filter(each -> each.getValue() >= records * USUAL_SHARE)
          .map(Map.Entry::getKey);
    }
  }

  /** Empty if the sample is of one kind. The subject is what its records are about. */
  static Optional<KindField> in(Sample sample, String subject) {
    // A tombstone has no field, so every table would get it.
    if (sample.records().anyMatch(record -> record.value() == null)) {
      return Optional.empty();
    }
    Map<KindField, Map<String, KindShape>> shapes = new LinkedHashMap<>();
    candidatesIn(sample).forEach(field -> shapes.put(field, new HashMap<>()));
    for (var records = parsed(sample).iterator(); !shapes.isEmpty() && records.hasNext(); ) {
      Fields record = records.next();
      Set<List<String>> leaves = leavesOf(record).keySet();
      shapes.forEach(
          (field, byValue) ->
              add(
                  leaves,
                  byValue.computeIfAbsent(field.textIn(record), unused -> new KindShape())));
    }
    return shapes.entrySet().stream()
        .filter(each -> each.getKey().tellsKinds(each.getValue().values(), sample, subject))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Empty if the record cannot be read. */
  Optional<String> textIn(InputRecord message) {
    return Optional.ofNullable(message.value())
        .flatMap(Sample::tryToRead)
        .map(JsonRecords::rowOf)
        .map(this::textIn);
  }

  private String textIn(Fields record) {
    return record.at(path) instanceof SampleNode.Scalar scalar ? scalar.text() : "";
  }

  private boolean tellsKinds(Collection<KindShape> shapes, Sample sample, String subject) {
    Contrast contrast =
        shapes.stream()
            .flatMap(one -> shapes.stream().map(other -> contrastOf(one, other)))
            .max(Comparator.naturalOrder())
            .orElse(Contrast.NONE);
    if (!isNamedAsKind()) {
      return contrast == Contrast.STARK && shapes.stream().allMatch(shape -> shape.records > 1);
    }
    return contrast == Contrast.STARK
        || (contrast == Contrast.SOME && !areVersionsOfRows(sample, subject));
  }

  private static Contrast contrastOf(KindShape one, KindShape other) {
    long own = Math.min(one.ownAgainst(other), other.ownAgainst(one));
    // The field itself does not count.
    long shared = one.usual().filter(other.counts::containsKey).count() - 1;
    return own >= Math.max(2, shared) ? Contrast.STARK : own > 0 ? Contrast.SOME : Contrast.NONE;
  }

  private static boolean areVersionsOfRows(Sample sample, String subject) {
    var records = new JsonRecords(sample.copy());
    DraftColumns columns = records.columnsOf(records.rows(), (field, guess) -> guess);
    return !FlatDraft.fits(records)
        && !new JobChoice(columns, records.rows(), records.kafkaKeys(), subject)
            .provenKey()
            .isEmpty();
  }

  /**
   * The fields that every record has, with a few values that are not the steps of one row's life.
   */
  private static List<KindField> candidatesIn(Sample sample) {
    Map<List<String>, Set<String>> values = new LinkedHashMap<>();
    var records = parsed(sample).map(KindField::leavesOf).iterator();
    for (boolean isFirst = true;
        records.hasNext() && (isFirst || !values.isEmpty());
        isFirst = false) {
      Map<List<String>, SampleNode> leaves = records.next();
      if (isFirst) {
        leaves.keySet().stream()
            .filter(path -> new KindField(path).mayTellKindsBeside(leaves.keySet()))
            .forEach(path -> values.put(path, new HashSet<>()));
      }
      values.entrySet().removeIf(each -> !addText(leaves.get(each.getKey()), each.getValue()));
    }
    return values.entrySet().stream()
        .filter(each -> each.getValue().size() > 1 && !areChangesOfOneRow(each.getValue()))
        .map(each -> new KindField(each.getKey()))
        .sorted(Comparator.comparing(field -> !field.isNamedAsKind()))
        .limit(MAX_TRIED)
        .toList();
  }

  private static boolean addText(@Nullable SampleNode node, Set<String> texts) {
    if (!(node instanceof SampleNode.Scalar scalar)
        || scalar.text().isBlank()
        || scalar.text().length() > NameText.MAX_LENGTH) {
      return false;
    }
    texts.add(scalar.text());
    return texts.size() <= MAX_KINDS;
  }

  /** A delete must stay with the rows that it deletes. */
  private static boolean areChangesOfOneRow(Set<String> texts) {
    return texts.stream().anyMatch(text -> FieldNameWords.of(text).is("delete", "deleted"))
        || (texts.stream().allMatch(DeleteMark::namesAChange)
            && texts.stream()
                    .map(text -> FieldNameWords.of(text).all())
                    .map(words -> words.subList(0, words.size() - 1))
                    .distinct()
                    .count()
                == 1);
  }

  private boolean mayTellKindsBeside(Set<List<String>> fields) {
    FieldNameWords name = FieldNameWords.of(path.get(path.size() - 1));
    // Any column of a database's row may change, and the row would then be in two tables.
    if (fields.stream().anyMatch(field -> FlatDraft.isAdded(field.get(field.size() - 1)))) {
      return name.is("table", "source_table") && FlatDraft.isAdded(path.get(path.size() - 1));
    }
    return !name.isId()
        && !name.has(
            "status",
            "state",
            "stage",
            "phase",
            "step",
            "op",
            "operation",
            "result",
            "outcome",
            "level",
            "deleted");
  }

  private boolean isNamedAsKind() {
    FieldNameWords name =
        FieldNameWords.of(
            path.stream()
                .dropWhile(
                    part ->
                        FieldNameWords.of(part)
                            .is("payload", "meta", "metadata", "header", "headers"))
                .collect(Collectors.joining("_")));
    return name.isKind()
        || name.is(
            "event_kind",
            "message_type",
            "msg_type",
            "record_type",
            "entity",
            "entity_type",
            "object_type",
            "detail_type",
            "table",
            "source_table");
  }

  private static Stream<Fields> parsed(Sample sample) {
    return sample
        .records()
        .flatMap(record -> Stream.ofNullable(record.value()))
        .map(Sample::tryToRead)
        .filter(Optional::isPresent)
        .map(Optional::get)
        .map(JsonRecords::rowOf);
  }

  private static Map<List<String>, SampleNode> leavesOf(Fields record) {
    Map<List<String>, SampleNode> leaves = new LinkedHashMap<>();
    Fields row = record.unwrapped();
    addLeaves(row.equals(record) ? List.of() : List.of("payload"), row, 1, leaves);
    return leaves;
  }

  private static void addLeaves(
      List<String> above, Fields object, int depth, Map<List<String>, SampleNode> leaves) {
    object
        .fields()
        .forEach(
            (name, value) -> {
              List<String> path = Stream.concat(above.stream(), Stream.of(name)).toList();
              if (value instanceof Fields inner && depth < MAX_DEPTH) {
                addLeaves(path, inner, depth + 1, leaves);
              } else {
                leaves.put(path, value);
              }
            });
  }

  private static void add(Set<List<String>> leaves, KindShape shape) {
    shape.records++;
    for (List<String> leaf : leaves) {
      if (shape.counts.size() < MAX_PATHS || shape.counts.containsKey(leaf)) {
        shape.counts.merge(leaf, 1, Integer::sum);
        IntStream.range(1, leaf.size()).forEach(size -> shape.holders.add(leaf.subList(0, size)));
      }
    }
  }
}
