package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.yaml.PipelineText;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import java.util.Map;

/** Reads files with many tables for tests. */
final class TableSetTexts {
  private TableSetTexts() {}

  /** An ingest with this source on line 5, and further lines from 6 on. */
  static String ingest(String source, String... more) {
    return """
        name: p
        job: ingest
        columns: {id: string, at: timestamptz}
        event-time: {column: at}
        source: {%s}
        %s
        """
        .formatted(source, String.join("\n", more));
  }

  static TableSet read(String text) {
    return (TableSet)
        PipelineDefinition.of(new PipelineText("p.yaml", text, Map.of(), Destination.THIS_PROCESS));
  }
}
