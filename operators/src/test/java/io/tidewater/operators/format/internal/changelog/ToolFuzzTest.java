package io.tidewater.operators.format.internal.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.SystemColumns;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Any bytes give rows or a reason, and cost no more than their size allows. */
class ToolFuzzTest {
  private static final long SEED = Long.getLong("seed", 20260302);
  private static final int ROUNDS = Integer.getInteger("rounds", 3000);
  private static final Pattern TOKEN = Pattern.compile("'[^']*'|-?\\d+|null|[\\[{][^\\[{]*?[]}]");
  private static final String[] VALUES =
      ("null true [] {} [[]] [null] [{}] {'id':{}} '' 0 -1 1.5 1e999999999 9223372036854775807 -9223372036854775808 99999999999999999999 "
              + "'9223372036854775807' 'id' 'data' 'old' 'blob' 'decimal(0,99)' 'datetime' 'DELETE' 'delete' 'D' 'd' 'T' 'TRUNCATE' '\\ud800' 'ø' '€' "
              + "'+999999999-12-31T23:59:59Z' '0000-00-00' '$date' '$binary' '$numberDecimal' '$undefined' '$oid'")
          .split(" ", -1);
  private static final String DOCUMENT =
      "{'_id':{'$numberLong':'7'},'name':{'$oid':'65'},'n':{'$date':{'$numberLong':'1'}},'a':[{'$binary':'AA==','$type':'04'},{'$date':'2026-03-02T10:00:00Z'}]}";

  private final Random random = new Random(SEED);

  @ParameterizedTest
  @EnumSource
  @Timeout(120)
  void damagedRecordsGiveRowsOrAReason(ChangeLog.Tool tool) {
    System.out.println("ToolFuzzTest: -Dseed=" + SEED);
    boolean isMongoDb = tool == ChangeLog.Tool.DEBEZIUM;
    ToolModel model = new ToolModel(tool, random, 1);
    var partition =
        new LogPartition(
            LogPartition.shape(
                tool,
                ChangeLog.Use.MIRROR,
                Column.of(isMongoDb ? "_id" : "id", ColumnType.Simple.LONG)),
            0);
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    int withRows = 0;
    for (int round = 0; round < ROUNDS; round++) {
      byte[] value =
          damage(isMongoDb ? documentChange() : model.send(model.change()).get(0).value());
      byte[] key = damage("{'id':'7'}");
      long allocated = threads.getCurrentThreadAllocatedBytes();
      Decoded decoded = partition.decode(key, value, LogPartition.NOW);
      allocated = threads.getCurrentThreadAllocatedBytes() - allocated;

      String record = new String(value, UTF_8);
      assertThat(decoded).as(record).isNotInstanceOfAny(Decoded.Wait.class, Decoded.Stop.class);
      assertThat(decoded.toString()).as(record).doesNotContain("decoder failed");
      assertThat(allocated).as(record).isLessThan(16 << 20);
      assertThat(partition.memoryText().length()).isLessThan(4000);
      for (Decoded.Row row : decoded.rows()) {
        assertThat(partition.text(row, SystemColumns.SOURCE_POSITION))
            .as(record)
            .matches("[a-z0-9.]{4,200}");
      }
      withRows += decoded.rows().isEmpty() ? 0 : 1;
      if (round % 500 == 0) {
        partition.restart();
      }
    }
    assertThat(withRows).isBetween(ROUNDS / 20, ROUNDS * 19 / 20);
  }

  private String documentChange() {
    String document =
        new String(
            damage(
                DOCUMENT.replace(
                    "'n':{'$date':{'$numberLong':'1'}}",
                    random.nextBoolean() ? "'n':1" : "'at':{'$date':{'$numberLong':'1'}}")),
            UTF_8);
    return "{'op':'%s','before':null,'after':'%s','source':{'connector':'mongodb','ts_ms':1700000000000,'ord':%d,'db':'d','collection':'c'}}"
        .formatted(
            "cud".charAt(random.nextInt(3)),
            new String(JsonStringEncoder.getInstance().quoteAsString(document)),
            random.nextInt(9));
  }

  private byte[] damage(String record) {
    String text = record;
    for (int changes = random.nextInt(3); changes > 0; changes--) {
      List<MatchResult> tokens = TOKEN.matcher(text).results().toList();
      Matcher one = TOKEN.matcher(text);
      if (!tokens.isEmpty() && one.find(random.nextInt(text.length()))) {
        MatchResult token = random.nextBoolean() ? one : tokens.get(random.nextInt(tokens.size()));
        text =
            text.substring(0, token.start())
                + VALUES[random.nextInt(VALUES.length)]
                + text.substring(token.end());
      }
    }
    byte[] bytes = LogPartition.bytes(text);
    switch (random.nextInt(20)) {
      case 0 -> random.nextBytes(bytes);
      case 1 -> bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      case 2 -> bytes = Arrays.copyOf(bytes, random.nextInt(bytes.length));
      case 3 -> bytes = LogPartition.bytes(text.replace(":{", ":" + "{'a':".repeat(600) + "{"));
      default -> {}
    }
    return bytes;
  }
}
