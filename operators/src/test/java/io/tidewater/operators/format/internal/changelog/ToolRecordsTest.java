package io.tidewater.operators.format.internal.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each kind of record becomes. */
class ToolRecordsTest {
  @Test
  void anUpdateThatLacksColumnsMayNotEmptyExtra() {
    RowShape usual =
        LogPartition.shape(
            ChangeLog.Tool.MAXWELL, ChangeLog.Use.MIRROR, Column.of("id", ColumnType.Simple.LONG));
    LogPartition log =
        new LogPartition(
            new RowShape(
                usual.columns(),
                RowShape.UnknownFields.KEEP,
                usual.eventTime(),
                usual.key(),
                usual.orderBy(),
                Set.of(),
                usual.deletes(),
                Privacy.NONE,
                usual.changeLog()),
            0);
    String update =
        "{'database':'d','table':'t','ts':1700000000,'type':'update','data':{'id':1,%s'n':2}}";

    assertThat(log.send(update.formatted("")))
        .startsWith("dead: name: the update lacks this column, and _extra");
    assertThat(log.send(update.formatted("'name':'a',"))).isEqualTo("u 1 a 2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'type':'INSERT','data':[{'id':'1','name':'a','n':null},{'id':'2','name':'b','n':'-7'}] | c 1 a null; c 2 b -7
      'type':'DELETE','data':[{'id':'1'},null,{'id':'2','n':'junk'}]                     | d 1; d 2
      'type':'UPDATE','data':[{'id':'2','name':'a','n':'1'}],'old':[{'id':'1'}]           | d 1; c 2 a 1
      'type':'UPDATE','data':[{'id':'3','name':null},{'id':'2','name':null}],'old':[{'id':'2'},{'id':'1'}] | c 3 null null; d 1; c 2 null null
      'type':'UPDATE','data':[{'id':'1','n':'1'},{'id':'1','n':'2'}],'old':[{'n':'0'},{'n':'1'}] | u 1 null 2 absent[1]
      'type':'UPDATE','data':[{'id':'1','n':'1'}],'old':[{}]                              | dead: name: the update lacks this column
      'type':'UPDATE','data':[{'n':'1'}],'old':[{'n':'0'}]                                | dead: id: it is missing
      'type':'UPDATE','data':[{'id':'1'},{'id':'2'}],'old':[{'n':'0'}]                    | dead: old: it has another number of rows
      'type':'INSERT','data':[{'id':'1'},{'id':'2','n':'x'}]                              | dead: n: expected a long
      'type':'INSERT','data':{'id':'1'}                                                   | dead: data: expected an array
      'type':'INSERT','data':null                                                         | dead: data: it is missing
      'type':'INSERT','data':[]                                                           | no-row
      'type':'TRUNCATE','isDdl':true,'data':null                                          | truncate
      'type':'ALTER','isDdl':true,'data':null,'sql':'alter table t add x int'             | schema-change
      'type':'QUERY','isDdl':false,'data':null,'sql':'update t set n = 1'                 | message
      'type':'insert','data':[]                                                           | dead: it is not one of Canal
      """)
  void canal(String fields, String expected) {
    assertGives(
        ChangeLog.Tool.CANAL,
        "{'es':1700000000000,'ts':1700000000100,'id':1,'mysqlType':{'id':'int','name':'text','n':'int unsigned'},"
            + fields
            + "}",
        expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'type':'bootstrap-insert','data':{'id':1,'name':'a'}              | r 1 a null
      'type':'update','data':{'id':1,'n':2},'old':{'name':'a'}          | u 1 null 2
      'type':'update','data':{'id':1,'n':2}                             | u 1 null 2 unchanged[1]
      'type':'update','data':{'ID':2,'name':'a','n':2},'old':{'ID':1}   | d 1; c 2 a 2
      'type':'update','data':{'id':2,'n':2},'old':{'id':1}              | dead: it changes a key
      'type':'delete','data':{'id':1}                                   | d 1
      'type':'delete','data':{'name':'a'}                               | dead: id: a delete needs this key column
      'type':'bootstrap-start','data':{}                                | snapshot
      'type':'table-alter','old':{'columns':[]},'def':{}                | schema-change
      'type':'insert','encrypted':{'iv':'a','bytes':'b'}                | dead: Maxwell has encrypted it
      'type':'INSERT','data':[]                                         | dead: it is not one of Maxwell
      """)
  void maxwell(String fields, String expected) {
    assertGives(
        ChangeLog.Tool.MAXWELL,
        "{'database':'d','table':'t','ts':1700000000," + fields + "}",
        expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'op_type':'I','pos':'-0000000000000000001','after':{'ID':1,'NAME':'a'}           | c 1 a null
      'op_type':'U','before':{},'after':{'id':1,'name':null}                           | u 1 null null unchanged[2]
      'op_type':'U','before':{'id':1,'name':'a','n':1},'after':{'n':2}                 | u 1 a 2
      'op_type':'U','before':{'id':1,'name':'a','n':1},'after':{'id':2}                | d 1; c 2 a 1
      'op_type':'U','before':{'id':1},'after':{'id':2}                                 | dead: it changes a key
      'op_type':'D','before':{'id':1}                                                  | d 1
      'op_type':'T'                                                                    | truncate
      'op_type':'I','ID':1                                                             | dead: after: it is missing
      'op_type':'I','pos':'12:3','after':{'id':1}                                      | dead: pos: the log position is malformed
      'op':'c','after':{'id':1}                                                        | dead: it is not one of GoldenGate
      """)
  void goldenGate(String fields, String expected) {
    assertGives(
        ChangeLog.Tool.OGG,
        "{'table':'A.T','op_ts':'2026-03-01 10:00:00.000000'," + fields + "}",
        expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      data    | load           | 'data':{'id':1,'name':'a'}                        | r 1 a null
      data    | update         | 'data':{'id':1,'n':2},'before-image':{}           | u 1 null 2
      data    | update         | 'data':{'id':2,'n':2},'before-image':{'id':1}     | d 1; c 2 null 2
      data    | update         | 'data':{'id':2,'n':2,'BI_id':1}                   | d 1; c 2 null 2
      data    | delete         | 'data':{'id':1,'name':null}                       | d 1
      control | create-table   | 'control':{}                                      | schema-change
      control | truncate-table | 'control':{}                                      | truncate
      data    | merge          | 'data':{'id':1}                                   | dead: it is not a record of AWS DMS
      """)
  void dms(String type, String operation, String fields, String expected) {
    assertGives(
        ChangeLog.Tool.DMS,
        "{%s,'metadata':{'timestamp':'2026-03-01T10:00:00.123456Z','record-type':'%s','operation':'%s','schema-name':'s','table-name':'t'}}"
            .formatted(fields, type, operation),
        expected);
  }

  @Test
  void theToolsOwnTablesAreIgnoredAndANullValueIsNot() {
    assertGives(
        ChangeLog.Tool.MAXWELL,
        "{'database':'maxwell','table':'bootstrap','type':'insert','ts':1,'data':{'id':1}}",
        "heartbeat");
    assertGives(
        ChangeLog.Tool.DMS,
        "{'data':{'id':1},'metadata':{'operation':'insert','table-name':'awsdms_status'}}",
        "message");
    assertThat(LogPartition.of(ChangeLog.Tool.OGG).send("1", null))
        .startsWith("dead: the value is null");
  }

  @Test
  void aDeleteDoesNotTakeItsKeyFromAKafkaKeyWithoutNames() {
    assertThat(
            LogPartition.of(ChangeLog.Tool.OGG)
                .send("7", "{'op_type':'D','op_ts':'2026-03-01 10:00:00','before':{'other':7}}"))
        .startsWith("dead: id: a delete needs this key column");
  }

  @Test
  void goldenGatesTimeIsInTheSourcesZone() {
    RowShape shape =
        LogPartition.shape(
            ChangeLog.Tool.OGG, ChangeLog.Use.ARCHIVE, Column.of("id", ColumnType.Simple.LONG));
    var log =
        new ChangeLog(
            ChangeLog.Use.ARCHIVE,
            ChangeLog.OnTruncate.STOP,
            List.of(),
            "",
            ChangeLog.Tool.OGG,
            ZoneId.of("Asia/Shanghai"));
    var partition = new LogPartition(shape.withChangeLog(log), 0);

    for (String time : List.of("2026-03-01 18:00:00.000000", "2026-03-01T11:00:00+01:00")) {
      assertThat(partition.decode("{'op_type':'I','op_ts':'" + time + "','after':{'id':1}}").rows())
          .map(Decoded.Row::eventTime)
          .containsExactly(Instant.parse("2026-03-01T10:00:00Z").toEpochMilli());
    }
  }

  @Test
  void anArchiveHasOneRowForEachChangeWithAPositionThatStays() {
    var partition =
        new LogPartition(
            LogPartition.shape(
                ChangeLog.Tool.CANAL,
                ChangeLog.Use.ARCHIVE,
                Column.of("id", ColumnType.Simple.LONG)),
            0);
    String update =
        "{'es':1700000000000,'ts':%d,'id':%<d,'type':'UPDATE','data':[%s,{'id':'2'}],'old':[{'n':'0'},{'id':'1'}]}";

    assertThat(partition.decode(update.formatted(1, "{'id':'2'}")).rows())
        .map(row -> partition.text(row, SystemColumns.SOURCE_POSITION))
        .containsExactly("a0.a0.m1700000000000.a1", "a0.a0.m1700000000000.a3");
    assertThat(partition.position(partition.decode(update.formatted(9, null))))
        .isEqualTo("a0.a0.m1700000000000.a3");
  }

  @Test
  void aRecordWithTooManyRowsIsRefused() {
    assertGives(
        ChangeLog.Tool.CANAL,
        "{'es':1,'type':'INSERT','data':[" + "{},".repeat(RecordLimits.ROWS) + "{}]}",
        "dead: data: it has more than 100000 elements");
  }

  private static void assertGives(ChangeLog.Tool tool, String record, String expected) {
    String outcome = LogPartition.of(tool).send(record);
    assertThat(expected.startsWith("dead") && outcome.startsWith(expected) ? expected : outcome)
        .isEqualTo(expected);
  }
}
