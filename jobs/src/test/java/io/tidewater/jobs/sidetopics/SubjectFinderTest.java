package io.tidewater.jobs.sidetopics;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.table.columns.ScalarColumn;
import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SideFormat.Stored;
import io.tidewater.operators.side.SideRecord;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The subjects are {@code c-47} and {@code 5}. In the JSON here, single quotes stand for double.
 */
class SubjectFinderTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          who | REPAIR       |      | {'buyer':{'ID':'c-47'}}                | erased
          who | REPAIR       |      | {'buyer.id':'c-47'}                    | erased
          who | REPAIR       | c-47 | {'id':'c-47','buyer':{'id':'c-1'}}     | kept
          who | REPAIR       |      | {'id':'c-47'}                          | kept
          id  | REPAIR       | c-47 |                                        | erased
          id  | REPAIR       | {'id':'c-47'} |                               | erased
          who | DEAD_LETTERS |      | {'buyer':{'id':['c-47']}}              | erased
          who | DEAD_LETTERS |      | {'byer':{'di':'c-47'}}                 | erased
          who | DEAD_LETTERS |      | {'body':'{\\'id\\':\\'c-47\\'}'}       | erased
          who | DEAD_LETTERS |      | {'id':'c-47','buyer':{'id':null}}      | kept
          who | DEAD_LETTERS |      | {'buyer':{'id':'c-47'                  | erased
          who | DEAD_LETTERS |      | {'buyer':{'id':'c\\u002d47'            | erased
          who | DEAD_LETTERS |      | 7;c-47;paid                            | erased
          who | DEAD_LETTERS | c-47 | broken                                 | erased
          who | DEAD_LETTERS |      | {'buyer':{'id':'c-470', ac-47          | kept
          who | REPAIR       |      | {'id':'a','qty':5,'totals':{'5':1}}    | {'id':'a','qty':5,'totals':{}}
          who | REPAIR       |      | {'id':'a','n':5,'friends':[5]}         | {'id':'a','friends':[null]}
          who | REPAIR       |      | {'by':'c-47', 'c-47':{'a':1}, 'id':'a','x':{'a':1,'b':'c-47'},'y':['c-47',2],'z':'c-47'} \
              | {'id':'a','x':{'a':1},'y':[null,2]}
          """)
  void aRecordIsJudgedByItsFieldAndElseByItsBytes(
      String column, SideTopicKind side, String key, String value, String expected)
      throws Exception {
    assertThat(outcome("json", column, side, bytes(key), bytes(value))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'op':'c','after':{'buyer':{'id':'c-47'}}}                | erased
          {'op':'d','before':{'buyer':{'id':'c-47'}},'after':null}  | erased
          {'payload':{'op':'u','before':{'buyer':{'id':'c-47'}},'after':{'buyer':{'id':'c-1'}}}} \
              | {'payload':{'op':'u','before':{'buyer':{'id':null}},'after':{'buyer':{'id':'c-1'}}}}
          {'op':'c','source':{'db':'c-47'},'after':{'buyer':{'id':'c-1'}}} | kept
          """)
  void aChangeIsItsNewOwners(String value, String expected) throws Exception {
    assertThat(outcome("debezium-json", "who", SideTopicKind.REPAIR, null, bytes(value)))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      canal-json | DEAD_LETTERS | {'type':'UPDATE','es':1,'data':[{'id':'c-1'},{'id':'c-47'}],'old':[{'n':'1'},{'n':'2'}],'sql':'x'} \
          | {'type':'UPDATE','es':1,'data':[{'id':'c-1'},null],'old':[{'n':'1'},null],'sql':null}
      canal-json | DEAD_LETTERS | {'type':'UPDATE','es':1,'data':[{'id':'a'},{'id':'b'}],'old':[{'id':'c-47'},{'id':'c-1'}]} \
          | {'type':'UPDATE','es':1,'data':[{'id':'a'},{'id':'b'}],'old':[{},{'id':'c-1'}]}
      canal-json | DEAD_LETTERS | {'type':'DELETE','es':1,'data':[null,{'id':'c-47'}]}          | erased
      canal-json | REPAIR       | {'type':'INSERT','es':1,'data':[{'id':'c-1'},{'id':'c-47'}]}  | erased
      canal-json | REPAIR       | {'type':'INSERT','es':1,'data':[{'id':'c-1'}],'table':'c-47'} | kept
      maxwell-json | REPAIR     | {'database':'d','type':'insert','ts':1,'data':{'id':'c-1'},'query':'values (c-1), (c-47)'} \
          | {'database':'d','type':'insert','ts':1,'data':{'id':'c-1'},'query':null}
      ogg-json   | REPAIR       | {'op_type':'D','before':{'ID':'c-47'}}                        | erased
      dms-json   | REPAIR       | {'data':{'id':'c-1'},'was':{'id':'c-47'},'metadata':{'a':1}} \
          | {'data':{'id':'c-1'},'was':{'id':null},'metadata':{'a':1}}
      debezium-json | REPAIR    | {'op':'c','source':{'connector':'mongodb'},'after':'{\\'id\\':{\\'$oid\\':\\'c-47\\'}}'} | erased
      debezium-json | REPAIR    | {'op':'c','source':{'connector':'mongodb'},'after':'{\\'id\\':\\'c-1\\'}'} | kept
      """)
  void eachToolsChangeLosesOnlyTheSubject(
      String format, SideTopicKind side, String value, String expected) throws Exception {
    assertThat(outcome(format, "id", side, null, bytes(value))).isEqualTo(expected);
  }

  @Test
  void aDocumentsDeleteIsKnownByItsKafkaKey() throws Exception {
    byte[] delete = bytes("{'op':'d','source':{'connector':'mongodb'},'after':null}");

    assertThat(
            outcome(
                "debezium-json", "_id", SideTopicKind.REPAIR, bytes("{'id':'\\'c-47\\''}"), delete))
        .isEqualTo("erased");
  }

  @Test
  void bytesThatAreNoUtf8TextAreSearchedToo() throws Exception {
    byte[] avro = {0, 0, 0, 0, 9, 8, 'c', '-', '4', '7', 'x'};

    for (byte[] value : List.of(avro, "id=c-47".getBytes(UTF_16LE))) {
      assertThat(outcome("json", "who", SideTopicKind.DEAD_LETTERS, null, value))
          .isEqualTo("erased");
    }
  }

  @Test
  void aSubjectThatNoStretchCanBeIsSearchedInClear() {
    String subject = "Ann \"Nan\" Smith";

    assertThat(ByteSearch.canFind("ann.smith+1@example.com")).isTrue();
    assertThat(ByteSearch.canFind(subject)).isFalse();
    assertThat(
            ByteSearch.finds(bytes("{'a':'Ann \\'Nan\\' Smith"), text -> false, List.of(subject)))
        .isTrue();
  }

  private String outcome(String format, String column, SideTopicKind side, byte[] key, byte[] value)
      throws Exception {
    String file =
        """
        name: orders
        job: upsert
        source: {topics: [orders], format: %s}
        columns: {id: string, who: {type: string, from: buyer.id}, at: timestamptz}
        event-time: {column: at}
        upsert: {key: id}
        table: {name: shop.orders}
        """;
    Path path = Files.writeString(directory.resolve("orders.yaml"), file.formatted(format));
    var parts = RecordEncodings.of(PipelineFile.read(path, Map.of()).pipeline(), new ConnectJson());
    var subjects =
        new SubjectColumn(
            parts.shape(),
            new ScalarColumn(1, column, column, ColumnType.Simple.STRING),
            each -> Set.of("c-47", "5").contains(each.toString()));
    var record = new SideRecord(new KafkaRecord("orders", 0, 0, 0, 0, key, value), "why");
    return new SubjectFinder(parts, side)
        .without(List.of(subjects), List.of(), new Stored(record, Omitted.NOTHING))
        .map(
            kept ->
                kept.omitted() == Omitted.ERASED
                    ? "erased"
                    : new String(kept.record().source().value(), UTF_8).replace('"', '\''))
        .orElse("kept");
  }

  private static byte[] bytes(String text) {
    return text == null ? null : text.replace('\'', '"').getBytes(UTF_8);
  }
}
