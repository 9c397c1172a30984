package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.ChangeLogOptions;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Problems;
import io.tidewater.jobs.pipeline.yaml.values.SavedValue;
import io.tidewater.jobs.pipeline.yaml.values.SavedValue.SavedList;
import io.tidewater.jobs.pipeline.yaml.values.SavedValue.SavedMap;
import io.tidewater.jobs.pipeline.yaml.values.SavedValue.SavedText;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Works out the options of an entry from its own and the top level's. */
final class EntryOptions {
  /** An entry's option for its topics. */
  static final String TOPICS = "topics";

  private static final List<Option> OF_THE_PIPELINE =
      List.of(
          Option.NAME,
          Option.TOPICS,
          Option.TOPIC_PATTERN,
          Option.BROKERS,
          Option.SCHEMA_REGISTRY,
          Option.SOURCE_PROPERTIES,
          Option.LATE_TOPIC,
          Option.DEAD_LETTER_TOPIC,
          Option.TABLES,
          Option.MAX_TABLES,
          Option.CATALOG,
          Option.MAINTENANCE_INTERVAL,
          Option.ORPHAN_AGE,
          Option.CHECKPOINT_INTERVAL,
          Option.FLINK);
  private static final List<Option> JOB_BLOCKS =
      List.of(Option.INGEST, Option.UPSERT, Option.ROLLUP, Option.HISTORY);

  private static final String START_OFFSETS = Option.START.path() + ".offsets";

  private EntryOptions() {}

  /** What a table takes from the top level. That leaves out all that may hold a secret. */
  static SavedMap defaults(SavedMap top) {
    SavedMap defaults = top;
    for (Option option : OF_THE_PIPELINE) {
      // Naming the repair topic also tells each table to copy its late events there.
      if (option != Option.LATE_TOPIC) {
        defaults = defaults.without(option.path());
      }
    }
    return defaults;
  }

  /** Reports the options that an entry may not have, and lays the others over the defaults. */
  static SavedMap merge(SavedMap defaults, SavedMap entry, Problems problems) {
    SavedMap own = entry.without(TOPICS);
    for (Option option : OF_THE_PIPELINE) {
      own.get(option.path())
          .ifPresent(
              value ->
                  problems.add(
                      value.line(),
                      option.path() + " belongs to the whole pipeline, and cannot be in an entry",
                      option == Option.TOPICS
                          ? "write topics: [...] directly in the entry"
                          : option == Option.NAME
                              ? "to name the table, write table: {name: ...}"
                              : "move it to the top level"));
      own = own.without(option.path());
    }
    return merge("", fitting(defaults, own), own);
  }

  /** The options for the table of these topics. */
  static SavedMap forTopics(SavedMap options, List<String> topics, TopicChoice source) {
    SavedMap narrowed =
        topics.isEmpty()
            ? options
            : options.with(Option.TOPICS.path(), SavedValue.texts(options.line(), topics));
    if (options.get(START_OFFSETS).orElse(null) instanceof SavedMap offsets) {
      Map<String, SavedValue> own = new LinkedHashMap<>(offsets.entries());
      // A topic that the pipeline does not read at all stays, to be reported.
      own.keySet().removeIf(topic -> !topics.contains(topic) && source.groupsOf(topic).isPresent());
      return narrowed.with(START_OFFSETS, new SavedMap(offsets.line(), own));
    }
    return narrowed;
  }

  /** The format of an entry whose options have been checked. */
  static Pipeline.Format formatOf(SavedMap options) {
    return Stream.of(Pipeline.Format.values())
        .filter(format -> Options.word(format).equals(word(options, Option.FORMAT)))
        .findFirst()
        .orElse(Pipeline.Format.JSON);
  }

  /** Without the defaults that are meant for entries of another job or format. */
  private static SavedMap fitting(SavedMap defaults, SavedMap own) {
    SavedMap both = merge("", defaults, own);
    String job = word(both, Option.JOB);
    List<Option> unfit = new ArrayList<>();
    JOB_BLOCKS.stream().filter(block -> !block.key().equals(job)).forEach(unfit::add);
    unfit.addAll(
        ChangeLogOptions.notFor(
            Stream.of(Pipeline.Format.values())
                .filter(format -> Options.word(format).equals(word(both, Option.FORMAT)))
                .findAny()
                .orElse(Pipeline.Format.JSON)));

    if (!word(both, Option.FORMAT).endsWith("protobuf")) {
      boolean hasKeys =
          word(both, Option.KEY_FORMAT).equals("protobuf")
              || own.get(Option.PROTOBUF_KEY_MESSAGE.path()).isPresent();
      unfit.add(hasKeys ? Option.PROTOBUF_MESSAGE : Option.PROTOBUF);
    }
    if (!job.equals(Option.UPSERT.key()) && word(defaults, Option.ON_TRUNCATE).equals("apply")) {
      unfit.add(Option.ON_TRUNCATE);
    }
    if (job.equals(Option.ROLLUP.key()) && word(defaults, Option.LATE_POLICY).equals("apply")) {
      unfit.add(Option.LATE_POLICY);
    }
    SavedMap fitting = defaults;
    for (Option option : unfit) {
      fitting = fitting.without(option.path());
    }
    return fitting;
  }

  private static SavedMap merge(String block, SavedMap defaults, SavedMap own) {
    Map<String, SavedValue> merged = new LinkedHashMap<>(defaults.entries());
    own.entries()
        .forEach(
            (key, value) ->
                merged.merge(
                    key,
                    value,
                    (usual, stated) ->
                        mergeValue(block.isEmpty() ? key : block + "." + key, usual, stated)));
    return new SavedMap(own.line(), merged);
  }

  private static SavedValue mergeValue(String path, SavedValue usual, SavedValue stated) {
    if (stated instanceof SavedValue.SavedNothing nothing && nothing.why() == Value.Nothing.EMPTY) {
      return usual;
    }
    if (usual instanceof SavedMap block
        && stated instanceof SavedMap own
        && !own.entries().isEmpty()
        && mergesByName(path)) {
      return merge(path, block, own);
    }
    // An entry that hides one more field must not lay open those that the top level hides.
    if ((path.equals(Option.DROP.path()) || path.equals(Option.TOKENIZE.path()))
        && !items(stated).isEmpty()) {
      Map<List<String>, SavedValue> fields = new LinkedHashMap<>();
      Stream.concat(items(usual).stream(), items(stated).stream())
          .forEach(
              item ->
                  fields.putIfAbsent(
                      items(item).stream()
                          .map(
                              name ->
                                  name instanceof SavedText text ? text.text() : name.toString())
                          .toList(),
                      item));
      return new SavedList(stated.line(), List.copyOf(fields.values()));
    }
    return stated;
  }

  /** A window's options exclude each other. */
  private static boolean mergesByName(String path) {
    return path.startsWith(Option.TABLE_PROPERTIES.path())
        || (!Option.in(path).isEmpty() && !path.equals(Option.WINDOW.path()));
  }

  private static List<SavedValue> items(SavedValue value) {
    if (value instanceof SavedList list) {
      return list.items();
    }
    return value instanceof SavedValue.SavedNothing ? List.of() : List.of(value);
  }

  private static String word(SavedMap options, Option option) {
    return options.get(option.path()).orElse(null) instanceof SavedText text
        ? text.text().toLowerCase(Locale.ROOT)
        : "";
  }
}
