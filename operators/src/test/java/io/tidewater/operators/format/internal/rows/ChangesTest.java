package io.tidewater.operators.format.internal.rows;

import static io.tidewater.operators.format.internal.rows.Fixtures.GUARD;
import static io.tidewater.operators.format.internal.rows.Fixtures.NOW;
import static io.tidewater.operators.format.internal.rows.Fixtures.columns;
import static io.tidewater.operators.format.internal.rows.Fixtures.json;
import static io.tidewater.operators.format.internal.rows.Fixtures.reason;
import static io.tidewater.operators.format.internal.rows.Fixtures.record;
import static io.tidewater.operators.format.internal.rows.Fixtures.row;
import static io.tidewater.operators.format.internal.rows.Fixtures.show;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.ChangeLog.OnTruncate;
import io.tidewater.operators.decode.ChangeLog.Use;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShape.DeleteWhen;
import io.tidewater.operators.decode.RowShape.Deletes;
import io.tidewater.operators.decode.RowShape.KeyFormat;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.envelope.RecordContent.Delete;
import io.tidewater.operators.format.internal.envelope.RecordContent.Origin;
import io.tidewater.operators.format.internal.envelope.RecordContent.Truncate;
import io.tidewater.operators.format.internal.envelope.RecordContent.Write;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.json.JsonEncoding;
import java.util.List;
import java.util.Set;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangesTest {
  private static final long COMMIT = NOW.toEpochMilli() - 1000;
  private static final String BY_COMMIT = "_source_timestamp";
  private static final String FULL = "{'id':1,'body':'b','at':'2026-03-02T09:00:00Z'}";

  @Test
  void aWriteSaysWhereAndWhenItHappened() {
    Decoded decoded = decode(Use.MIRROR, BY_COMMIT, write("c", FULL));
    assertThat(columns(decoded))
        .isEqualTo("1 b 2026-03-02T09:00:00Z c 07 2026-03-02T09:59:59Z null null");
    assertThat(time(decoded)).isEqualTo(COMMIT);
  }

  @Test
  void anUpdateOfAMirrorMayLeaveARequiredValueOut() {
    Decoded decoded = decode(Use.MIRROR, BY_COMMIT, write("u", "{'id':1}", "BODY", "other"));
    assertThat(((Decoded.Row) decoded).unchanged()).containsExactly(1);
    assertThat(reason(decode(Use.MIRROR, BY_COMMIT, write("u", "{'id':1}")))).contains("required");
  }

  @ParameterizedTest
  @CsvSource({
    "ARCHIVE,u,body",
    "COUNTED_CHANGES,u,body",
    "MIRROR,r,body",
    "ARCHIVE,c,body",
    "MIRROR,c,id",
    "MIRROR,u,id",
    "MIRROR,u,at"
  })
  void nothingElseMayLeaveAValueOut(Use use, String op, String field) {
    assertThat(reason(decode(use, "at", write(op, "{}", field))))
        .startsWith(field + ": ")
        .contains("REPLICA IDENTITY FULL");
  }

  @Test
  void aDeleteOfAMirrorReadsOnlyItsKey() {
    RecordContent delete = new Delete(origin("d"), payload("{'id':1,'body':[],'at':0,'new':1}"));
    Decoded decoded = decode(Use.MIRROR, "at", delete);
    assertThat(row(decoded).getRowKind()).isEqualTo(RowKind.DELETE);
    assertThat(columns(decoded)).startsWith("1 null null d ");
    assertThat(time(decoded)).isEqualTo(Decoded.NO_EVENT_TIME);
    assertThat(time(decode(Use.MIRROR, BY_COMMIT, delete))).isEqualTo(COMMIT);
    assertThat(columns(decode(Use.MIRROR, "at", new Delete(origin("d"), null)))).startsWith("9 ");
  }

  @Test
  void anArchiveKeepsADeleteAsARowAndEventsStopAtIt() {
    RecordContent delete = new Delete(origin("d"), payload("{'id':1,'at':1700000000}"));
    Decoded decoded = decode(Use.ARCHIVE, "at", delete);
    assertThat(row(decoded).getRowKind()).isEqualTo(RowKind.INSERT);
    assertThat(columns(decoded)).startsWith("1 null 2023-11-14T22:13:20Z d ");
    assertThat(time(decoded)).isEqualTo(Decoded.NO_EVENT_TIME);
    assertThat(((Decoded.Stop) decode(Use.EVENTS, "at", delete)).reason())
        .contains("a delete", "_source_op");
  }

  @Test
  void aSoftDeleteNeedsOnlyItsKey() {
    Decoded decoded = decode(Use.MIRROR, "at", write("u", "{'id':1,'gone':true}", "body"));
    assertThat(row(decoded).getRowKind()).isEqualTo(RowKind.DELETE);
    assertThat(((Decoded.Row) decoded).unchanged()).isEmpty();
  }

  @Test
  void snapshotRowsHaveNoEventTimeUnlessTheyAreEventsWithTheirOwn() {
    RecordContent future = write("r", "{'id':1,'body':'b','at':'2099-01-01T00:00Z'}");
    assertThat(time(decode(Use.MIRROR, "at", future))).isEqualTo(Decoded.NO_EVENT_TIME);
    assertThat(time(decode(Use.ARCHIVE, BY_COMMIT, future))).isEqualTo(Decoded.NO_EVENT_TIME);
    assertThat(reason(decode(Use.EVENTS, "at", future))).contains("max-future");
    assertThat(decode(Use.EVENTS, BY_COMMIT, future)).isEqualTo(new Decoded.Ignored("snapshot"));
  }

  @Test
  void onlyEventsNeedACommitTime() {
    RecordContent timeless =
        new Write(new Origin("c", "07", Decoded.NO_EVENT_TIME, false), payload(FULL), List.of());
    assertThat(time(decode(Use.MIRROR, BY_COMMIT, timeless))).isEqualTo(Decoded.NO_EVENT_TIME);
    assertThat(reason(decode(Use.EVENTS, BY_COMMIT, timeless))).startsWith(BY_COMMIT);
  }

  @Test
  void aTruncateStopsAppliesOrIsIgnored() throws Exception {
    assertThat(((Decoded.Stop) truncate(Use.MIRROR, OnTruncate.STOP)).reason())
        .contains("orders-3", "42", "source.on-truncate");
    assertThat(show(((Decoded.Truncate) truncate(Use.MIRROR, OnTruncate.APPLY)).version()))
        .startsWith("(null null null t 07 2026-03-02T09:59:59Z null null orders 3 42 ");
    assertThat(truncate(Use.ARCHIVE, OnTruncate.APPLY))
        .isEqualTo(truncate(Use.MIRROR, OnTruncate.IGNORE))
        .isEqualTo(new Decoded.Ignored("truncate"));
  }

  private static Decoded truncate(Use use, OnTruncate onTruncate) throws Exception {
    return rows(use, onTruncate, "at").decode(new Truncate(origin("t")), record(""));
  }

  private static Decoded decode(Use use, String eventTime, RecordContent event) {
    try {
      return rows(use, OnTruncate.STOP, eventTime).decode(event, record(json("{'id':9}"), null));
    } catch (BadValueException e) {
      return new Decoded.Dead(e.reason());
    } catch (UnavailableException e) {
      throw new AssertionError(e);
    }
  }

  private static RowDecoder rows(Use use, OnTruncate onTruncate, String eventTime) {
    return new RowDecoder(
        new RowShape(
            List.of(
                Column.of("id", Simple.INT),
                Column.of("body", Simple.STRING),
                Column.of("at", Simple.TIMESTAMPTZ)),
            UnknownFields.REJECT,
            eventTime,
            use == Use.MIRROR ? List.of("id") : List.of("id", "_source_position"),
            List.of("_source_position"),
            Set.of("body"),
            use == Use.MIRROR
                ? new Deletes(KeyFormat.JSON, new DeleteWhen(List.of("gone"), "true"))
                : null,
            Privacy.NONE,
            new ChangeLog(use, onTruncate, List.of(), ChangeLog.UNAVAILABLE_VALUE)),
        GUARD,
        new JsonEncoding().newReader());
  }

  private static Write write(String op, String after, String... unchanged) {
    return new Write(origin(op), payload(after), List.of(unchanged));
  }

  private static Origin origin(String op) {
    return new Origin(op, "07", COMMIT, op.equals("r"));
  }

  /** A slice, with bytes around it that are neither JSON nor UTF-8. */
  private static Payload payload(String text) {
    byte[] bytes = ("ø" + text.replace('\'', '"') + "ø").getBytes(UTF_8);
    bytes[0] = '}';
    return new JsonPayload(bytes, 2, bytes.length - 2, null);
  }

  private static long time(Decoded decoded) {
    return ((Decoded.Row) decoded).eventTime();
  }
}
