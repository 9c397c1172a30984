package io.tidewater.operators.format.internal.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RowShape;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Updates whose lack of a column may or may not mean that it has no value. */
class IncompleteUpdatesTest {
  private static final String MAXWELL =
      "{'database':'d','table':'t','ts':1700000000,'type':'update',%s}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'data':{'id':1,'n':2},'old':{'n':1}                 | u 1 null 2 absent[1]
      'data':{'id':1,'n':2},'old':{'n':1,'name':'a'}      | u 1 null 2
      'data':{'id':1,'name':null,'n':2},'old':{'n':1}     | u 1 null 2
      'data':{'id':1,'name':'b'},'old':{'name':'a'}       | u 1 b null
      'data':{'id':2,'n':2},'old':{'id':1,'n':1}          | dead: it changes a key
      """)
  void maxwellMayHaveLeftOutATextThatDidNotChange(String fields, String expected) {
    assertGives(LogPartition.of(ChangeLog.Tool.MAXWELL), MAXWELL.formatted(fields), expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'data':[{'id':'1','n':'2'}],'old':[{'n':'1'}]                              | u 1 null 2 absent[1]
      'data':[{'id':'1','n':'2'}],'old':null                                     | u 1 null 2 absent[1]
      'data':[{'id':'1','n':'2'},{'id':'2','n':'3'}],'old':[{'n':'1'},{'n':'1'}] | u 1 null 2 absent[1]; u 2 null 3 absent[1]
      'data':[{'id':'2','n':'2'}],'old':[{'id':'1'}]                             | dead: it changes a key
      """)
  void soMayCanal(String fields, String expected) {
    assertGives(
        LogPartition.of(ChangeLog.Tool.CANAL),
        "{'es':1700000000000,'id':1,'type':'UPDATE','mysqlType':{'id':'int','n':'int'},%s}"
            .formatted(fields),
        expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'data':{'id':1,'name':null}                              | u 1 null null absent[2]
      'data':{'id':1,'name':'a'}                               | u 1 a null
      'data':{'id':1,'name':'a'},'was':{'id':1,'name':null}    | u 1 a null absent[2]
      """)
  void dmsHasLeftOutAColumnIfItIsSeenToWriteNulls(String fields, String expected) {
    assertGives(
        LogPartition.of(ChangeLog.Tool.DMS),
        "{%s,'metadata':{'timestamp':'2026-03-01T10:00:00Z','operation':'update'}}"
            .formatted(fields),
        expected);
  }

  @Test
  void aPartialUpdateClearsTheColumnThatOnlyItsOldValuesName() {
    assertGives(
        new LogPartition(maxwell().partial(), 0),
        MAXWELL.formatted("'data':{'id':1},'old':{'name':'a'}"),
        "u 1 null null absent[2]");
  }

  @Test
  void aValueThatTheRowCannotDoWithoutMustBeFound() {
    RowShape usual = maxwell();
    RowShape hiding =
        new RowShape(
            usual.columns(),
            usual.unknownFields(),
            usual.eventTime(),
            usual.key(),
            usual.orderBy(),
            Set.of(),
            new RowShape.Deletes(
                RowShape.KeyFormat.JSON, new RowShape.DeleteWhen(List.of("n"), "0")),
            Privacy.NONE,
            usual.changeLog());
    for (RowShape shape : List.of(usual.requiring(Set.of("name")), hiding)) {
      assertGives(
          new LogPartition(shape, 0),
          MAXWELL.formatted("'data':{'id':1,'n':2},'old':{'n':1}"),
          "u 1 null 2 unchanged[1]");
    }
  }

  @Test
  void debeziumMarksWhatMysqlLeftOutOfBothImages() {
    assertGives(
        LogPartition.of(ChangeLog.Tool.DEBEZIUM),
        "{'op':'u','before':{'id':1,'name':'%s','n':1},'after':{'id':1,'name':'%<s','n':2},'source':{'connector':'mysql','ts_ms':1700000000000,'file':'b.000003','pos':9,'row':0}}"
            .formatted(ChangeLog.UNAVAILABLE_VALUE),
        "u 1 null 2 unchanged[1]");
  }

  private static RowShape maxwell() {
    return LogPartition.shape(
        ChangeLog.Tool.MAXWELL, ChangeLog.Use.MIRROR, Column.of("id", ColumnType.Simple.LONG));
  }

  private static void assertGives(LogPartition log, String record, String expected) {
    String outcome = log.send(record);
    assertThat(expected.startsWith("dead") && outcome.startsWith(expected) ? expected : outcome)
        .isEqualTo(expected);
  }
}
