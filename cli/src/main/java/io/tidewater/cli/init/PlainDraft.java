package io.tidewater.cli.init;

import io.tidewater.cli.init.columns.DraftColumns;
import io.tidewater.cli.init.columns.EventTimeChoice;
import io.tidewater.cli.init.columns.PartitionChoice;
import io.tidewater.cli.init.keys.JobChoice;
import io.tidewater.cli.init.records.Sample;
import io.tidewater.cli.init.text.PipelineNames;
import io.tidewater.cli.init.text.YamlWriter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The pipeline for records of plain JSON. */
final class PlainDraft implements PipelineDraft {
  private final JsonRecords records;
  private final DraftColumns columns;
  private final PipelineNames names;

  /** Empty for the one topic that the names give. */
  private final List<String> topics;

  PlainDraft(JsonRecords records, PipelineNames names) {
    this(records, names, List.of());
  }

  private PlainDraft(JsonRecords records, PipelineNames names, List<String> topics) {
    this.topics = topics;
    this.records = records;
    this.columns = records.columnsOf(records.rows(), (field, guess) -> guess);
    this.names = names;
  }

  /** One table for a sample of several topics or kinds, if they update parts of the same rows. */
  static Optional<PipelineDraft> merging(Sample sample, List<String> topics, PipelineNames names) {
    if (ChangeDraft.fits(sample)) {
      return Optional.empty();
    }
    var records = new JsonRecords(sample);
    var draft = new PlainDraft(records, names, topics);
    return !FlatDraft.fits(records) && draft.job().mergesAllRecords()
        ? Optional.of(draft)
        : Optional.empty();
  }

  private JobChoice job() {
    return new JobChoice(columns, records.rows(), records.kafkaKeys(), names.pipeline());
  }

  @Override
  public boolean isEmpty() {
    return columns.all().isEmpty();
  }

  @Override
  public void write(YamlWriter yaml) {
    JobChoice job = job();
    var eventTime = new EventTimeChoice(columns, records.rows().size(), Instant.now());
    names.writeName(yaml);
    job.writeJob(yaml);
    if (topics.isEmpty()) {
      names.writeSource(yaml);
    } else {
      PipelineNames.writeSource("topics: " + YamlWriter.list(topics), yaml);
    }
    records.writeFormat(yaml);
    job.writeSource(yaml, records::keyFormat);
    yaml.gap();
    columns.write(yaml);

    yaml.gap();
    eventTime.write(yaml);
    job.writeBlock(yaml, eventTime.name());
    PartitionChoice.write(yaml, names.table(), job.key(), eventTime.name(), columns::has);
  }
}
