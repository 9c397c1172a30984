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
 * Implements Flink's source interface. Flink's own Kafka source cannot be used, because it cannot
 * report its offsets in step with its records, skip ahead of its restored offsets, or tell a
 * recreated topic from the original. It also counts a trailing transaction marker as lag for ever.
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
