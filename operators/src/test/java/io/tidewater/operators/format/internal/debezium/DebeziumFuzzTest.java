package io.tidewater.operators.format.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.RecordContent.Write;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class DebeziumFuzzTest {
  private static final long SEED = Long.getLong("seed", 20260302);
  private static final int ROUNDS = Integer.getInteger("rounds", 20_000);
  private static final JsonMapper MAPPER =
      JsonMapper.builder().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).build();

  private static final String SCHEMA =
      """
      {'type':'struct','fields':[{'type':'string','field':'op'},{'type':'struct','field':'after','fields':[
      {'type':'int64','name':'io.debezium.time.Timestamp','default':5,'field':'at'},
      {'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'},'field':'price'},
      {'type':'struct','name':'io.debezium.data.VariableScaleDecimal','field':'any','fields':
      [{'type':'int32','field':'scale'},{'type':'bytes','field':'value'}]},
      {'type':'map','keys':{'type':'int32','name':'io.debezium.time.Date'},'field':'map',
      'values':{'type':'array','items':{'type':'int64','name':'io.debezium.time.NanoTime'}}},
      {'type':'string','field':'text'}]}]}""";
  private static final String VALUE =
      """
      {'before':{'text':'ø'},'op':'u','ts_ms':1,'after':{'at':1,'price':'MDk=','map':[[1,[2,3]]],
      'any':{'scale':1,'value':'AQ=='},'text':'__debezium_unavailable_value'},'source':{'connector':
      'postgresql','ts_ms':2,'lsn':3,'sequence':'[null,3]','file':'a.1','pos':4,'commit_lsn':'1:2:3'}}""";

  private static final Pattern TOKEN = Pattern.compile("'[^']*'|\\d+");
  private static final String[] VALUES =
      ("null true [] {} [[]] '' 0 -1 1.5 1e999999999 2147483647 -2147483648 '2147483647' "
              + "'-2147483648' 9223372036854775807 -9223372036854775808 99999999999999999999 'd' 'r' "
              + "'mysql' 'sqlserver' 'oracle' 'struct' 'map' 'array' 'bytes' 'default' '\\ud800' "
              + "'__debezium_unavailable_value'")
          .split(" ", -1);

  private final Random random = new Random(SEED);
  private final Encoding.Reader encoding = new ConnectJson().newReader();
  private final DebeziumEnvelope changes = Changes.reader();

  @Test
  @Timeout(120)
  void anyBytesGiveAResultOrAReasonAndLeaveNoTrace() throws Exception {
    System.out.println("DebeziumFuzzTest: -Dseed=" + SEED);
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
      byte[] bytes = damage(record());
      String outcome = outcome(encoding, changes, bytes);
      if (round % 10 == 0) {
        assertThat(outcome)
            .as(new String(bytes, UTF_8))
            .isEqualTo(outcome(new ConnectJson().newReader(), Changes.reader(), bytes));
      }
      accepted += outcome.equals("refused") ? 0 : 1;
    }
    assertThat(accepted).isBetween(ROUNDS / 20, ROUNDS * 19 / 20);
  }

  private static String outcome(Encoding.Reader encoding, DebeziumEnvelope changes, byte[] bytes)
      throws IOException, UnavailableException {
    try {
      if (!(changes.read(encoding.read(bytes)) instanceof Write write)) {
        return "no write";
      }
      Payload after = write.after();
      JsonNode row = MAPPER.readTree(UTF_8.decode(after.toJson()).toString());
      assertThat(row.isObject()).isTrue();
      assertThat(row).noneMatch(field -> ChangeLog.UNAVAILABLE_VALUE.equals(field.textValue()));
      assertThat(after.toJson().remaining()).isLessThan(bytes.length + 2000);
      assertThat(write.origin().position()).matches("[a-z0-9.]{4,200}");
      return write.origin() + Changes.text(after) + after.schema() + write.unchanged();
    } catch (BadValueException e) {
      assertThat(e.reason())
          .as(new String(bytes, UTF_8))
          .doesNotContain("decoder failed")
          .hasSizeLessThan(1000);
      return "refused";
    }
  }

  private byte[] record() {
    String value = swapTokens(VALUE);
    String schema = random.nextBoolean() ? SCHEMA : swapTokens(SCHEMA);
    return Changes.bytes(
        switch (random.nextInt(4)) {
          case 0 -> value;
          case 1 -> "{'payload':" + value + ",'schema':" + schema + "}";
          default -> "{'schema':" + schema + ",'payload':" + value + "}";
        });
  }

  private String swapTokens(String original) {
    List<MatchResult> tokens = TOKEN.matcher(original).results().toList();
    MatchResult token = tokens.get(random.nextInt(tokens.size()));
    String other =
        random.nextInt(4) == 0
            ? tokens.get(random.nextInt(tokens.size())).group()
            : VALUES[random.nextInt(VALUES.length)];
    String text = original.substring(0, token.start()) + other + original.substring(token.end());
    return random.nextInt(4) == 0 ? swapTokens(text) : text;
  }

  private byte[] damage(byte[] bytes) {
    int at = random.nextInt(bytes.length);
    switch (random.nextInt(8)) {
      case 0 -> bytes[at] = (byte) random.nextInt();
      case 1 -> bytes[at] = (byte) "{}[],:\"\\ ".charAt(random.nextInt(9));
      case 2 -> {
        return Arrays.copyOf(bytes, at);
      }
      default -> {}
    }
    return bytes;
  }
}
