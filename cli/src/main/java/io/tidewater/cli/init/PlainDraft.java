package io.tidewater.cli.init;

import java.time.Instant;

/** The pipeline for records of plain JSON. */
final class PlainDraft implements PipelineDraft {
  private final JsonRecords records;
  private final DraftColumns columns;
  private final PipelineNames names;

  PlainDraft(JsonRecords records, PipelineNames names) {
    this.records = records;
    this.columns = records.columnsOf(records.rows(), (field, guess) -> guess);
    this.names = names;
  }

  @Override
  public boolean isEmpty() {
    return columns.all().isEmpty();
  }

  @Override
  public void write(YamlWriter yaml) {
    var job = new JobChoice(columns, records.rows(), records.kafkaKeys(), names.pipeline());
    var eventTime = new EventTimeChoice(columns, records.rows().size(), Instant.now());
    names.writeName(yaml);
    job.writeJob(yaml);
    names.writeSource(yaml);
    job.writeSource(yaml);
    yaml.gap();
    columns.write(yaml);
    records.writeWrapper(yaml);
    yaml.gap();
    eventTime.write(yaml);
    job.writeBlock(yaml, eventTime.name());
    PartitionChoice.write(yaml, names.table(), job.key(), eventTime.name(), columns::has);
  }
}
