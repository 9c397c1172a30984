package io.tidewater.jobs.table.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tidewater.jobs.changelog.RepeatedSnapshotGuard;
import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.input.InputFormat;
import io.tidewater.watermarks.FutureGuard;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** A record whose decoding looks at a table waits for that only if waiting can help. */
class OutagesTest {
  @Test
  void aStoreThatIsAwayIsWaitedFor() {
    assertThat(snapshotRowWith(new UncheckedIOException(new IOException("timed out"))))
        .isInstanceOf(Decoded.Wait.class);
  }

  @Test
  void aMissingDriverIsNoOutageThoughItHasTheStateOfARefusedConnection() {
    SQLException missing =
        catchThrowableOfType(SQLException.class, () -> DriverManager.getConnection("jdbc:none:"));

    assertThat(Outages.isKnownOutage(missing)).isFalse();
    assertThat(Outages.isKnownOutage(new SQLException("refused", missing.getSQLState()))).isTrue();
  }

  @Test
  void aLockedSqliteFileIsAnOutageButADamagedOneIsNot() {
    assertThat(Outages.isKnownOutage(new SQLiteException("", SQLiteErrorCode.SQLITE_BUSY_SNAPSHOT)))
        .isTrue();
    assertThat(Outages.isKnownOutage(new SQLiteException("", SQLiteErrorCode.SQLITE_CORRUPT)))
        .isFalse();
  }

  @Test
  void aFaultThatWouldRecurFailsTheJob() {
    RuntimeException fault = new ClassCastException("a long is no int");

    assertThatThrownBy(() -> snapshotRowWith(fault)).isSameAs(fault);
  }

  private record Failing(RuntimeException failure) implements TableAccess {
    @Override
    public <T> T with(Function<Table, T> work) {
      throw failure;
    }
  }

  private static Decoded snapshotRowWith(RuntimeException failure) {
    RowShape shape =
        new RowShape(
            List.of(Column.of("at", Simple.TIMESTAMPTZ)),
            RowShape.UnknownFields.IGNORE,
            "at",
            List.of(),
            List.of(),
            Set.of(),
            null,
            Privacy.NONE,
            new ChangeLog(
                ChangeLog.Use.EVENTS,
                ChangeLog.OnTruncate.STOP,
                List.of(),
                ChangeLog.UNAVAILABLE_VALUE));
    byte[] value =
        "{\"op\":\"r\",\"source\":{\"lsn\":1},\"after\":{\"at\":\"2026-03-02T10:00:00Z\"}}"
            .getBytes(UTF_8);
    return new RepeatedSnapshotGuard(
            InputFormat.of(shape, new FutureGuard(Duration.ofHours(1)), new ConnectJson()),
            new Failing(failure),
            new Schema(),
            Set.of("orders"),
            RepeatedSnapshotGuard.AddedColumns.AT_THE_END)
        .newDecoder()
        .decode(new KafkaRecord("orders", 0, 0, 0, System.currentTimeMillis(), null, value));
  }
}
