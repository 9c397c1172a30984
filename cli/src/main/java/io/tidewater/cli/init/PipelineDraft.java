package io.tidewater.cli.init;

import io.tidewater.cli.init.records.Sample;
import io.tidewater.cli.init.text.PipelineNames;
import io.tidewater.cli.init.text.YamlWriter;

/** What was learnt from a sample, and can be written as a pipeline file. */
interface PipelineDraft {
  /** Whether the sample gave nothing to make a table of. */
  boolean isEmpty();

  void write(YamlWriter yaml);

  static PipelineDraft ofOneTable(Sample sample, PipelineNames names) {
    if (ChangeDraft.fits(sample)) {
      return new ChangeDraft(sample, names);
    }
    var records = new JsonRecords(sample);
    return FlatDraft.fits(records)
        ? new FlatDraft(records, names, sample.showsKafkaKeys())
        : new PlainDraft(records, names);
  }
}
