package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.SharedSettings;
import io.tidewater.jobs.pipeline.many.TableEntry.EntryTopics;
import io.tidewater.jobs.pipeline.yaml.ManyTablesReader;
import io.tidewater.jobs.pipeline.yaml.PipelineText;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Problem;
import io.tidewater.jobs.pipeline.yaml.values.Problems;
import io.tidewater.jobs.pipeline.yaml.values.Quantities;
import io.tidewater.jobs.pipeline.yaml.values.SavedValue;
import io.tidewater.jobs.pipeline.yaml.values.SavedValue.SavedMap;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and checks a file with many tables. */
final class TableSetReader {
  private static final int MOST_TABLES = 100_000;

  private final PipelineText text;
  private final Options top;
  private final Problems problems;
  private final SavedMap saved;

  /** An entry that has yet to be checked, with its own problems. */
  private record Draft(SavedMap options, EntryTopics topics, Problems problems) {
    Options restored() {
      return new Options(options.restore("", problems), problems);
    }
  }

  TableSetReader(PipelineText text, Value root, Options top) {
    this.text = text;
    this.top = top;
    this.problems = root.problems();
    this.saved = (SavedMap) SavedValue.of(root);
  }

  TableSet read() {
    boolean hasPattern = top.stated(Option.TOPIC_PATTERN).isPresent();
    List<String> listed = hasPattern ? List.of() : ManyTablesReader.topics(top);
    Pattern pattern = pattern();
    List<Draft> drafts = drafts(listed);
    List<String> named =
        Stream.concat(
                listed.stream(), drafts.stream().flatMap(draft -> draft.topics.only().stream()))
            .distinct()
            .toList();
    ManyTablesReader reader = new ManyTablesReader(top, text);
    SharedSettings shared = reader.shared(named, drafts.stream().map(Draft::restored).toList());
    var source =
        new TopicChoice(listed, pattern, List.of(shared.deadLetterTopic(), shared.repairTopic()));
    // What a pattern with a mistake was meant to match cannot be told.
    boolean isKnown = hasPattern ? pattern != null : !listed.isEmpty();

    List<TableEntry> entries = new ArrayList<>();
    List<Pipeline> samples = new ArrayList<>();
    for (Draft draft : drafts) {
      List<String> topics =
          (draft.topics.only().isEmpty() ? listed : draft.topics.only())
              .stream().filter(draft.topics::has).toList();
      // The options that depend on a table's topics are checked below, once the names have grouped
      // them.
      Pipeline sample =
          reader.table(
              EntryOptions.forTopics(draft.options, topics.stream().limit(1).toList(), source),
              draft.problems,
              shared);
      Map<String, NameTemplate> names =
          new EntryRules(draft.restored(), sample)
              .names(isKnown ? source.groupCount() : Integer.MAX_VALUE);
      entries.add(
          new TableEntry(
              entries.size(),
              draft.options,
              draft.topics,
              names,
              sample.target().matches(),
              EntryPrivacy.of(draft.restored(), sample)));
      samples.add(sample);
      if (isKnown) {
        checkTopics(draft, sample, source);
      }
    }
    int limit = limit();
    var planner = new RoutePlanner(entries, source, limit);
    if (problems.mistakes().isEmpty()
        && drafts.stream().allMatch(draft -> draft.problems.mistakes().isEmpty())) {
      checkNames(planner, entries, named, limit);
      EntryRules.checkSharedFields(entries, problems);
      RoutePlan known = planner.plan(Set.copyOf(named), List.of());
      known
          .routes()
          .forEach(
              route ->
                  checkTable(reader, drafts.get(route.entry()), route.topics(), source, shared));
      known
          .scouts()
          .forEach(
              scout ->
                  checkTable(reader, drafts.get(scout.entry()), scout.topics(), source, shared));
    }
    gather(drafts);
    problems.throwIfAny();
    return new TableSet(
        text.name(),
        samples.stream().anyMatch(Pipeline::hasDerivedTable) ? shared.withDerivedTable() : shared,
        planner,
        new TableSet.Needs(
            samples.stream().anyMatch(sample -> sample.target().isAggregated()),
            samples.stream().anyMatch(sample -> sample.late().usesTopic()),
            samples.stream()
                .anyMatch(sample -> sample.late().policy() == Pipeline.Late.Policy.HOLD)),
        problems.advice());
  }

  private @Nullable Pattern pattern() {
    Value value = top.stated(Option.TOPIC_PATTERN).orElse(null);
    if (value == null) {
      return null;
    }
    top.stated(Option.TOPICS)
        .ifPresent(
            topics ->
                topics.reject("cannot stand beside source.topic-pattern", "keep one of the two"));
    String example = Option.TOPIC_PATTERN.example();
    String written =
        top.requireFilled(Option.TOPIC_PATTERN)
            .flatMap(filled -> filled.text(example))
            .orElse(null);
    if (written == null) {
      return null;
    }
    if (written.length() > TopicChoice.MAX_PATTERN_LENGTH) {
      value.reject(
          "is longer than 1,000 characters", "shorten it, or list the topics in source.topics");
      return null;
    }
    try {
      return Pattern.compile(written);
    } catch (PatternSyntaxException e) {
      value.rejectText("is not a regular expression", example);
      return null;
    }
  }

  private int limit() {
    Value value = top.get(Option.MAX_TABLES).orElseThrow();
    int limit = Quantities.count(value, MOST_TABLES).orElse(MOST_TABLES);
    if (limit == 0) {
      value.reject("allows no table", Option.MAX_TABLES.example());
    }
    return limit;
  }

  private List<Draft> drafts(List<String> listed) {
    SavedMap defaults = EntryOptions.defaults(saved);
    if (top.stated(Option.TABLES).isEmpty()) {
      return List.of(draft(defaults, List.of(), Set.of()));
    }
    List<Draft> drafts = new ArrayList<>();
    for (Value item : top.requireFilled(Option.TABLES).map(Value::items).orElse(List.of())) {
      if (item.entries(Option.TABLES.example()).isPresent()) {
        SavedMap own = (SavedMap) SavedValue.of(item);
        drafts.add(draft(EntryOptions.merge(defaults, own, problems), topicsOf(own), Set.of()));
      }
    }
    if (drafts.isEmpty() || drafts.stream().anyMatch(draft -> draft.topics.only().isEmpty())) {
      return drafts;
    }
    Set<String> taken =
        drafts.stream()
            .flatMap(draft -> draft.topics.only().stream())
            .collect(Collectors.toUnmodifiableSet());
    List<String> left = listed.stream().filter(topic -> !taken.contains(topic)).toList();
    if (top.stated(Option.TABLE_NAME).isPresent() && (listed.isEmpty() || !left.isEmpty())) {
      drafts.add(
          draft(
              EntryOptions.merge(defaults, new SavedMap(saved.line(), Map.of()), problems),
              List.of(),
              taken));
    } else {
      left.forEach(
          topic ->
              top.stated(Option.TOPICS)
                  .orElseThrow()
                  .advise(
                      "no entry takes the topic " + topic,
                      "add an entry for it, or remove it from source.topics"));
    }
    return drafts;
  }

  private Draft draft(SavedMap options, List<String> only, Set<String> except) {
    return new Draft(options, new EntryTopics(only, except), new Problems(text.name(), ""));
  }

  private List<String> topicsOf(SavedMap entry) {
    return entry
        .get(EntryOptions.TOPICS)
        .map(value -> ManyTablesReader.topics(value.restore(EntryOptions.TOPICS, problems)))
        .orElse(List.of());
  }

  private void checkTopics(Draft draft, Pipeline sample, TopicChoice source) {
    for (String topic : draft.topics.only()) {
      if (source.groupsOf(topic).isEmpty()) {
        problems.add(
            draft.options.line(),
            "this entry takes the topic " + topic + ", which the source does not read",
            source.pattern() == null
                ? "add it to source.topics"
                : "make source.topic-pattern match its whole name");
      }
    }
    if (source.pattern() != null
        && draft.topics.only().isEmpty()
        && sample.source().start().kind() == Pipeline.Start.Kind.OFFSETS) {
      draft
          .restored()
          .stated(Option.START)
          .orElseThrow()
          .reject(
              "has offsets, which cannot cover the topics that a pattern has yet to match",
              "move it to an entry that lists its topics");
    }
  }

  /** Reports the refusals that can be told without a broker. */
  private void checkNames(
      RoutePlanner planner, List<TableEntry> entries, List<String> named, int limit) {
    for (TableRefusal refusal : planner.plan(Set.copyOf(named), List.of()).refusals()) {
      String[] sentences = refusal.reason().split("\\. ", 2);
      problems.add(
          entries.get(refusal.entry()).options().line(),
          refusal.name() + ": " + sentences[0],
          sentences[sentences.length - 1]);
    }
    if (planner.fixedRoutes().size() > limit) {
      top.get(Option.MAX_TABLES)
          .orElseThrow()
          .reject("is less than the number of tables that the file names", "raise it");
    }
    Map<String, List<TableEntry>> byName = new HashMap<>();
    for (TableEntry entry : entries) {
      List<TableEntry> namesakes =
          byName.computeIfAbsent(
              entry.name().text().toLowerCase(Locale.ROOT), name -> new ArrayList<>());
      namesakes.stream()
          .filter(other -> !entry.name().isFixed() && entry.topics().overlap(other.topics()))
          .findFirst()
          .filter(
              other ->
                  problems.mistakes().stream()
                      .noneMatch(found -> found.line() == entry.options().line()))
          .ifPresent(
              other ->
                  problems.add(
                      entry.options().line(),
                      "this entry has the same table.name as the one on line "
                          + other.options().line()
                          + ", for the same topics",
                      "give each entry a name of its own"));
      namesakes.add(entry);
    }
  }

  private static void checkTable(
      ManyTablesReader reader,
      Draft draft,
      List<String> topics,
      TopicChoice source,
      SharedSettings shared) {
    var unused =
        reader.table(EntryOptions.forTopics(draft.options, topics, source), draft.problems, shared);
  }

  /**
   * A default that is wrong for several entries is reported once. If it suits others, the report
   * says which entry it does not suit.
   */
  private void gather(List<Draft> drafts) {
    Map<String, List<Draft>> affected = new HashMap<>();
    drafts.forEach(
        draft ->
            draft
                .problems
                .mistakes()
                .forEach(
                    found ->
                        affected
                            .computeIfAbsent(keyOf(found), key -> new ArrayList<>())
                            .add(draft)));
    Set<String> reported =
        problems.mistakes().stream()
            .map(TableSetReader::keyOf)
            .collect(Collectors.toCollection(HashSet::new));
    for (Draft draft : drafts) {
      for (Problem found : draft.problems.mistakes()) {
        if (reported.add(keyOf(found))) {
          boolean suitsOthers =
              isDefault(found.line())
                  && draft.options.line() != saved.line()
                  && affected.getOrDefault(keyOf(found), List.of()).size() < drafts.size();
          problems.add(
              found.line(),
              found.cause(),
              found.suggestion()
                  + (suitsOthers ? " (for the entry on line " + draft.options.line() + ")" : ""));
        }
      }
      draft
          .problems
          .advice()
          .forEach(found -> problems.advise(found.line(), found.cause(), found.suggestion()));
    }
  }

  /** Whether the line is outside {@code tables}. */
  private boolean isDefault(int line) {
    int tables = top.stated(Option.TABLES).map(Value::line).orElse(0);
    return line < tables
        || saved.entries().values().stream()
            .anyMatch(option -> option.line() > tables && option.line() <= line);
  }

  private static String keyOf(Problem problem) {
    return problem.line() + ":" + problem.cause();
  }
}
