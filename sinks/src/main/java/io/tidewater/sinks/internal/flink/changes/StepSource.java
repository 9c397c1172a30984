package io.tidewater.sinks.internal.flink.changes;

import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Watches tables, and says what has become of their files. Its one reader does all, so that no
 * barrier can come between the orders of a step.
 */
public record StepSource(Following following) implements Source<Planned, Followed, Boolean> {
  @Override
  public Boundedness getBoundedness() {
    return following.isBounded() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Planned, Followed> createReader(SourceReaderContext context) {
    return new StepReader(following, context.metricGroup());
  }

  @Override
  public SplitEnumerator<Followed, Boolean> createEnumerator(
      SplitEnumeratorContext<Followed> context) {
    return new NoEnumerator();
  }

  @Override
  public SplitEnumerator<Followed, Boolean> restoreEnumerator(
      SplitEnumeratorContext<Followed> context, Boolean state) {
    return new NoEnumerator();
  }

  @Override
  public SimpleVersionedSerializer<Followed> getSplitSerializer() {
    return new Followed.Format();
  }

  @Override
  public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
    return new NoState();
  }

  private static final class NoEnumerator implements SplitEnumerator<Followed, Boolean> {
    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<Followed> splits, int reader) {}

    @Override
    public void addReader(int reader) {}

    @Override
    public Boolean snapshotState(long checkpoint) {
      return true;
    }

    @Override
    public void close() {}
  }

  private static final class NoState implements SimpleVersionedSerializer<Boolean> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(Boolean state) {
      return new byte[0];
    }

    @Override
    public Boolean deserialize(int version, byte[] bytes) {
      return true;
    }
  }
}
