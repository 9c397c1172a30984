package io.tidewater.cli.init;

import io.tidewater.cli.init.records.ChangeTools;
import io.tidewater.cli.init.records.Sample;
import io.tidewater.cli.init.text.DraftTopics;
import io.tidewater.cli.init.text.PipelineNames;
import io.tidewater.cli.init.text.YamlWriter;
import io.tidewater.jobs.pipeline.many.NameText;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.sinks.model.TombstoneTable;
import io.tidewater.sinks.upkeep.Erasure;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline for a sample with several topics, several of a database's tables, or several kinds
 * of event.
 */
final class ManyTablesDraft implements PipelineDraft {
  private static final int USUAL_MAX_TABLES = 1_000;

  private final List<SamplePart> parts;
  private final String pipeline;
  private final DraftTopics topics;
  private final String namespace;
  private final @Nullable String pattern;
  private final boolean mirrorsDatabase;
  private final Set<String> taken = new HashSet<>();
  private final List<DraftEntry> entries = new ArrayList<>();

  private record DraftEntry(SamplePart part, String table, PipelineDraft draft) {}

  private ManyTablesDraft(List<SamplePart> parts, PipelineNames ofFile) {
    this.parts = parts;
    this.topics =
        DraftTopics.of(
            parts.stream()
                .map(part -> part.topic().isEmpty() ? ofFile.topic() : part.topic())
                .distinct()
                .toList());
    boolean areChanges =
        parts.stream()
            .allMatch(
                part ->
                    part.field().isEmpty()
                        && ChangeTools.of(part.sample())
                            .equals(Optional.of(ChangeLog.Tool.DEBEZIUM)));
    Optional<String> open = topics.openPattern().filter(unused -> areChanges);
    this.mirrorsDatabase = open.isPresent();
    this.pattern = open.or(topics::closedPattern).orElse(null);
    List<String> prefix = topics.prefix().isEmpty() ? List.of(ofFile.pipeline()) : topics.prefix();
    this.pipeline = PipelineNames.clean(prefix.get(0), ofFile.pipeline());
    this.namespace = NameText.inName(PipelineNames.clean(prefix.get(prefix.size() - 1), "default"));
    for (SamplePart part : parts) {
      String table = tableOf(part);
      String subject = part.field().isEmpty() ? topics.captureOf(part.topic()) : part.text();
      PipelineDraft draft =
          PipelineDraft.ofOneTable(part.sample(), PipelineNames.ofEntry(subject, table));
      if (!draft.isEmpty()) {
        entries.add(new DraftEntry(part, table, draft));
      }
    }
  }

  /** Empty if the sample is for one table. It is then left as it was. */
  static Optional<ManyTablesDraft> of(Sample sample, PipelineNames ofFile) {
    List<SamplePart> parts = SamplePart.of(sample, ofFile.pipeline());
    return parts.size() < 2
        ? Optional.empty()
        : Optional.of(new ManyTablesDraft(parts, ofFile))
            .filter(many -> many.entries.size() > 1 && !many.areShards());
  }

  List<String> topics() {
    return topics.all();
  }

  List<Sample> samples() {
    return parts.stream().map(SamplePart::sample).toList();
  }

  @Override
  public boolean isEmpty() {
    return entries.isEmpty();
  }

  @Override
  public void write(YamlWriter yaml) {
    yaml.line(0, "name: " + YamlWriter.value(pipeline));
    if (mirrorsDatabase) {
      yaml.line(0, "job: upsert", "mirrors each table, with the key of its Kafka keys");
    }
    if (entries.size() > USUAL_MAX_TABLES) {
      yaml.line(0, "max-tables: " + entries.size());
    }
    PipelineNames.writeSource(
        pattern == null
            ? "topics: " + YamlWriter.list(topics.all())
            : "topic-pattern: '" + pattern + "'",
        yaml);
    if (mirrorsDatabase) {
      writeMirror(yaml);
    }
    List<DraftEntry> needed = entries.stream().filter(entry -> !isLikeAnyOther(entry)).toList();
    if (!needed.isEmpty()) {
      yaml.gap();
      yaml.comment(0, explanation());
      yaml.line(0, "tables:");
      for (DraftEntry entry : needed) {
        if (!entry.equals(needed.get(0))) {
          yaml.gap();
        }
        write(entry, yaml);
      }
    }
  }

  private void writeMirror(YamlWriter yaml) {
    yaml.line(
        1, "format: debezium-" + (parts.get(0).sample().hasSchemaIds() ? "json-schema" : "json"));
    yaml.gap();
    yaml.comment(
        0,
        entries.stream()
                .anyMatch(
                    entry -> entry.draft instanceof ChangeDraft changes && changes.hasSchema())
            ? "Each topic gets a table, including those that appear later. Its columns come from the records' schema."
            : "Each topic gets a table. The records have no schema, so a topic that appears later takes its types from their values, unless you give it an entry.");
    yaml.line(0, "table:");
    yaml.line(1, "name: " + YamlWriter.value(template()));
  }

  private String explanation() {
    if (!mirrorsDatabase) {
      return "No table takes a record that matches none of these entries, so add any kind that the sample lacks.";
    }
    return parts.get(0).sample().showsKafkaKeys()
        ? "These topics need options of their own."
        : "The sample has no Kafka keys, so these entries guess. If the topics have keys, remove each upsert block, and write job: upsert for each table that has a primary key.";
  }

  private void write(DraftEntry entry, YamlWriter yaml) {
    List<String> choice = new ArrayList<>();
    if (topics.all().size() > 1) {
      choice.add("topics: " + YamlWriter.list(List.of(entry.part.topic())));
    }
    if (!entry.part.field().isEmpty()) {
      choice.add("when: " + entry.part.condition());
    }
    yaml.line(1, "- " + choice.get(0));
    choice.stream().skip(1).forEach(line -> yaml.line(2, line));
    entry.draft.write(yaml.inEntry());
  }

  private boolean isLikeAnyOther(DraftEntry entry) {
    return mirrorsDatabase
        && entry.table.equals(template())
        && entry.draft instanceof ChangeDraft changes
        && changes.needsNoOptions();
  }

  private boolean areShards() {
    return entries.get(0).draft instanceof ChangeDraft first
        && entries.stream()
            .allMatch(
                entry -> entry.draft instanceof ChangeDraft other && other.isShardBeside(first));
  }

  /** The template where that gives a name that is allowed and free, and else a name that is. */
  private String tableOf(SamplePart part) {
    String capture = topics.all().size() > 1 ? topics.captureOf(part.topic()) : "";
    if (pattern != null
        && part.field().isEmpty()
        && NameText.faultIn(capture).isEmpty()
        && claim(NameText.inName(capture))) {
      return template();
    }
    String stem = NameText.inName(PipelineNames.clean(capture + "_" + part.text(), "events"));
    String name = stem;
    for (int number = 2; !claim(name); number++) {
      name = stem + "_" + number;
    }
    return namespace + "." + name;
  }

  private boolean claim(String name) {
    return !name.endsWith(TombstoneTable.SUFFIX)
        && !name.endsWith(Erasure.TABLE_SUFFIX)
        && taken.add(name);
  }

  private String template() {
    return namespace + ".{1}";
  }
}
