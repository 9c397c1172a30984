package io.tidewater.jobs.audit.view;

import io.tidewater.jobs.audit.report.TableFindings;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.TreeMap;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Adds up the tallies of all keys in one task. If any row is wrong it fails the job, because the
 * job's state is all that Flink's operator and its scripts look at.
 */
final class FinalCount extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<RowTally, Void>, BoundedOneInput {
  /** The accumulator with the number of rows of a view that is right. */
  static final String CORRECT = "correct";

  private static final long serialVersionUID = 1L;

  /** Flink stores and shows the message, which therefore has none of the rows' values. */
  static final class ViewDiffersException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final EnumMap<TableFindings.Verdict, Long> counts;
    private final byte[] listed;

    private ViewDiffersException(EnumMap<TableFindings.Verdict, Long> counts, byte[] listed) {
      super("The view differs from its query");
      this.counts = counts;
      this.listed = listed;
    }

    /** The first of the keys that are wrong. */
    List<RowTally> listed() throws IOException {
      return serializer().deserialize(new DataInputDeserializer(listed));
    }
  }

  private final int limit;
  private final EnumMap<TableFindings.Verdict, Long> counts =
      new EnumMap<>(TableFindings.Verdict.class);

  /** By their digests, so that each audit lists the same. */
  private final TreeMap<String, RowTally> listed = new TreeMap<>();

  private boolean differs;

  FinalCount(int limit) {
    this.limit = limit;
  }

  @Override
  public void processElement(StreamRecord<RowTally> element) {
    RowTally tally = element.getValue();
    counts.merge(TableFindings.Verdict.CORRECT, tally.correct(), Long::sum);
    counts.merge(TableFindings.Verdict.MISSING, tally.missing() - tally.different(), Long::sum);
    counts.merge(TableFindings.Verdict.EXTRA, tally.extra() - tally.different(), Long::sum);
    counts.merge(TableFindings.Verdict.DIFFERENT, tally.different(), Long::sum);
    if (tally.missing() + tally.extra() > 0) {
      differs = true;
      listed.put(tally.key(), tally);
      if (listed.size() > limit) {
        listed.pollLastEntry();
      }
    }
  }

  @Override
  public void endInput() throws IOException {
    if (differs) {
      var bytes = new DataOutputSerializer(Integer.BYTES);
      serializer().serialize(List.copyOf(listed.values()), bytes);
      throw new SuppressRestartsException(
          new ViewDiffersException(counts, bytes.getCopyOfBuffer()));
    }
    getRuntimeContext()
        .getLongCounter(CORRECT)
        .add(counts.getOrDefault(TableFindings.Verdict.CORRECT, 0L));
  }

  private static TypeSerializer<List<RowTally>> serializer() {
    return new ListSerializer<>(
        TypeInformation.of(RowTally.class).createSerializer(new SerializerConfigImpl()));
  }
}
