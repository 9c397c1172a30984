package io.tidewater.cli.init;

/** What was learnt from a sample, and can be written as a pipeline file. */
interface PipelineDraft {
  /** Whether the sample gave nothing to make a table of. */
  boolean isEmpty();

  void write(YamlWriter yaml);
}
