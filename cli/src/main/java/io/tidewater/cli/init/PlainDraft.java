package io.tidewater.cli.init;

import io.tidewater.cli.init.Node.Fields;
import io.tidewater.operators.decode.Payload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The pipeline for records of plain JSON. */
final class PlainDraft implements Draft {
  private final List<Fields> records = new ArrayList<>();
  private final DraftColumns columns;
  private final Names names;

  PlainDraft(Sample sample, Names names) {
    sample.forEach((key, value) -> records.add(sample.read(Payload.of(value))));
    this.columns = new DraftColumns(records);
    this.names = names;
  }

  @Override
  public boolean isEmpty() {
    return columns.all().isEmpty();
  }

  @Override
  public void write(Yaml yaml) {
    var job = new JobChoice(columns.all(), records, names.pipeline());
    var eventTime = new EventTimeChoice(columns, records.size(), Instant.now());
    yaml.line(0, "name: " + Yaml.value(names.pipeline()));
    job.writeJob(yaml);
    names.writeSource(yaml);
    yaml.gap();
    columns.write(yaml);
    yaml.gap();
    eventTime.write(yaml);
    job.writeBlock(yaml);
    Partitioning.write(yaml, names.table(), job.key(), eventTime.name(), columns::has);
  }
}
