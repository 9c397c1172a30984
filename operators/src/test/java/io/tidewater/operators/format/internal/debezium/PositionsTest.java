package io.tidewater.operators.format.internal.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PositionsTest {
  private static final long SEED = Long.getLong("seed", 20260302);

  private final DebeziumEnvelope reader =
      Changes.reader(
          ChangeLog.UNAVAILABLE_VALUE, Instant.ofEpochMilli(5000), Instant.ofEpochMilli(9000));

  /** Tables hold these for ever. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          u | 'connector':'mysql','file':'bin.000003','pos':2090,'row':0    | a0.a3.d2090.a0.1
          u | 'connector':'mariadb','file':'a.b.1000000','pos':4,'row':12   | a0.g1000000.a4.b12.1
          r | 'file':'bin.000003','pos':154,'row':7                         | a0.a3.c154..0
          c | 'file':'bin.000003','pos':154,'snapshot':true                 | a0.a3.c154..0
          c | 'connector':'mysql','file':'','pos':0,'row':0                 | a0.1
          r | 'connector':'mysql','file':'','pos':0,'row':0                 | a0.0
          u | 'connector':'postgresql','lsn':90                             | a0.b90.b90.1
          u | 'lsn':90,'sequence':'[\\'120\\',\\'90\\']'                    | a0.c120.b90.1
          u | 'lsn':90,'sequence':'[null,\\'90\\']'                         | a0.b90.b90.1
          u | 'lsn':90,'sequence':'[\\'120\\',\\'80\\']'                    | a0.b90.b90.1
          r | 'lsn':100,'sequence':'[null,\\'100\\']'                       | a0.c100..0
          r | 'lsn':null,'sequence':'[\\'120\\',\\'130\\']'                 | a0.c130..0
          u | 'commit_lsn':'0000002a:00000FF0:0003','change_lsn':'2a:ff0:2','event_serial_no':2 | a0.b42.d4080.a3.b42.d4080.a2.a2.1
          r | 'connector':'sqlserver','commit_lsn':'2a:ff0:3','change_lsn':null | a0.b42.d4080.a3.....0
          r | 'connector':'sqlserver','commit_lsn':'NULL'                   | a0.0
          u | 'connector':'oracle','commit_scn':'18446744073709551615','scn':'9' | a0.t18446744073709551615.a9.1
          u | 'scn':9                                                       | a0.a9.a9.1
          r | 'scn':'9','commit_scn':null                                   | a0.a9..0
          u | 'connector':'db2','commit_lsn':'another form'                 | a0.1
          u | 'lsn':1,'ts_ms':4999                                          | a0.a1.a1.1
          u | 'lsn':1,'ts_ms':5000                                          | a1.a1.a1.1
          r | 'ts_ms':9001                                                  | a2.0
          """)
  void theSpellingIsFixed(String op, String source, String position) throws BadValueException {
    assertThat(position(op, source)).isEqualTo(position);
  }

  @Test
  void snapshotsFallBetweenTheChangesThatTheyHoldAndThoseThatTheyLack() throws BadValueException {
    assertThat(
            List.of(
                position("r", ""),
                position("u", ""),
                position("u", "'lsn':9"),
                position("r", "'lsn':100"),
                // Written before the snapshot, and committed after it.
                position("u", "'lsn':90,'sequence':'[\\'110\\',\\'90\\']'"),
                position("u", "'lsn':120,'sequence':'[\\'110\\',\\'120\\']'"),
                // An incremental snapshot, and a change that was open across it.
                position("r", "'lsn':null,'sequence':'[\\'130\\',\\'140\\']'"),
                position("u", "'lsn':135,'sequence':'[\\'150\\',\\'135\\']'"),
                position("r", "'lsn':1,'ts_ms':5000"),
                position("u", "'lsn':1,'ts_ms':5000")))
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void textOrderIsNumericOrder() throws BadValueException {
    System.out.println("PositionsTest: -Dseed=" + SEED);
    Random random = new Random(SEED);
    for (int round = 0; round < 3000; round++) {
      long[] one = LongStream.generate(() -> number(random)).limit(7).toArray();
      long[] other = one.clone();
      for (int i = random.nextInt(8); i < other.length; i++) {
        other[i] = number(random);
      }
      compare("'file':'bin.%06d','pos':%d,'row':%d", 3, one, other);
      compare("'lsn':%d", 1, one, other);
      compare("'commit_scn':'%d','scn':'%d'", 2, one, other);
      compare(
          "'commit_lsn':'%08x:%08x:%04x','change_lsn':'%x:%x:%x','event_serial_no':%d",
          7, one, other);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'file':'bin','pos':1              | file
          'file':'bin.','pos':1             | file
          'file':'bin.1','pos':-1           | pos
          'lsn':1.5                         | lsn
          'lsn':{}                          | lsn
          'commit_lsn':'1:2'                | commit_lsn
          'scn':123456789012345678901234567 | scn
          """)
  void aMalformedPositionIsRefused(String source, String field) {
    assertThatThrownBy(() -> position("u", source))
        .hasMessageStartingWith("source." + field + ": the log position is malformed");
  }

  private void compare(String source, int count, long[] one, long[] other)
      throws BadValueException {
    String first = position("u", source.formatted(Arrays.stream(one).boxed().toArray()));
    String second = position("u", source.formatted(Arrays.stream(other).boxed().toArray()));
    assertThat(Integer.signum(first.compareTo(second)))
        .as("%s and %s", first, second)
        .isEqualTo(Integer.signum(Arrays.compare(one, 0, count, other, 0, count)));
  }

  private static long number(Random random) {
    return random.nextLong() >>> (4 + random.nextInt(60));
  }

  private String position(String op, String source) throws BadValueException {
    String envelope = "{'op':'" + op + "','after':{},'source':{" + source + "}}";
    return Changes.write(reader, envelope).origin().position();
  }
}
