package io.tidewater.jobs.sidetopics;

import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.Seal;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideScreen;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Seals the records of a pipeline that has private fields. Without a secret, it strips them. The
 * private fields of other tables on the same topic count too, unless this one stores them.
 */
public final class PrivateScreen implements SideScreen {
  private static final long serialVersionUID = 1L;

  private final RecordEncodings parts;
  private final Seal seal;
  private final SideTopicKind side;

  /** For one of the pipeline's side topics. */
  public PrivateScreen(RecordEncodings parts, Seal seal, SideTopicKind side) {
    this.parts = parts;
    this.seal = seal;
    this.side = side;
  }

  @Override
  public Check open() {
    if (!parts.hasPrivateFields()) {
      return SideScreen.NONE.open();
    }
    if (seal.hasSecret()) {
      return seal::close;
    }
    // No job starts with tokenised columns and no secret, so all private fields are dropped ones.
    var stripper = new FieldStripper(parts, side);
    return record -> strip(record, stripper);
  }

  private SideFormat.Stored strip(SideFormat.Stored record, FieldStripper stripper)
      throws IOException {
    // A backfill's source need not have the topic's field names, and replay passes over it anyway.
    if (record.record().source().topic().startsWith(ProgressKeys.BACKFILL_TOPIC_PREFIX)) {
      return record.with(null, null).withHeaders(List.of()).omitting(Omitted.PRIVATE);
    }
    try {
      Privacy privacy = parts.shape().privacy();
      List<List<String>> fields = new ArrayList<>(privacy.dropped());
      fields.addAll(stripper.unusedOf(privacy.withheld(), record.record().source()));
      return fields.isEmpty() ? record : stripper.strip(record, fields);
    } catch (UnavailableException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
