package io.tidewater.operators.source;

import io.tidewater.operators.source.internal.PartitionSplit;
import io.tidewater.operators.source.internal.SplitFormat;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * The source as Flink sees it. Flink's own Kafka source would not do: it cannot say what it has
 * read in step with the records, nor move its restored offsets forward, nor tell a topic from its
 * namesake, and it counts a trailing transaction marker as lag for ever.
 */
record FlinkSource(SourceSettings settings)
    implements Source<Reading, PartitionSplit, List<PartitionSplit>> {

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Reading, PartitionSplit> createReader(SourceReaderContext context) {
    return TopicSourceReader.create(settings, context);
  }

  @Override
  public SplitEnumerator<PartitionSplit, List<PartitionSplit>> createEnumerator(
      SplitEnumeratorContext<PartitionSplit> context) {
    return new PartitionEnumerator(settings, context, List.of());
  }

  @Override
  public SplitEnumerator<PartitionSplit, List<PartitionSplit>> restoreEnumerator(
      SplitEnumeratorContext<PartitionSplit> context, List<PartitionSplit> restored) {
    return new PartitionEnumerator(settings, context, restored);
  }

  @Override
  public SimpleVersionedSerializer<PartitionSplit> getSplitSerializer() {
    return new SplitFormat.One();
  }

  @Override
  public SimpleVersionedSerializer<List<PartitionSplit>> getEnumeratorCheckpointSerializer() {
    return new SplitFormat.Many();
  }
}
