package io.tidewater.operators.format.internal.protobuf;

import static io.tidewater.operators.format.internal.protobuf.ProtoRecords.hex;
import static io.tidewater.operators.format.internal.protobuf.ProtoRecords.paths;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.numbers.FieldRules;
import io.tidewater.operators.format.internal.numbers.NamePaths;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.format.internal.numbers.NumberedField;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each schema is met by a new reader, as after a restart. */
class FieldNumbersTest {
  private final Remembered table = new Remembered();
  private NamePaths read = NamePaths.NONE;
  private NamePaths hidden = NamePaths.NONE;

  @Test
  void aRenamedFieldKeepsItsFirstNameAtAnyDepth() throws Exception {
    json(
        "message A {int32 n = 1;} int32 amount = 1; repeated A lines = 2; map<string, A> by = 3;",
        "");

    assertThat(
            json(
                "message B {int64 count = 1;} uint64 total = 1; repeated B items = 2; map<string, B> by = 3;",
                "total: 5 items {count: 2} by {key: 'k'}"))
        .isEqualTo("{'amount':5,'lines':[{'n':2}],'by':{'k':{'n':0}}}");
  }

  @Test
  void theNamesThatThePipelineUsesComeFirst() throws Exception {
    json("int32 amount = 1;", "");
    json("int32 total = 1;", "");

    read = paths("TOTAL");
    assertThat(json("int32 amount = 1;", "amount: 5")).isEqualTo("{'total':5}");
    read = paths("total", "amount");
    assertThat(json("int32 sum = 1;", "sum: 5")).isEqualTo("{'amount':5,'total':5}");
    hidden = paths("sum");
    assertThat(json("int32 amount = 1;", "amount: 5")).isEqualTo("{'sum':5}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "string",
        "sint32",
        "bool",
        "repeated int32",
        "float",
        "google.protobuf.Int32Value"
      })
  void aNumberWithAnotherTypeIsRefusedEvenAfterItWasGone(String type) throws Exception {
    json("int32 id = 1; int32 amount = 3;", "");
    json("int32 id = 1;", "");

    assertThatThrownBy(() -> json("int32 id = 1; " + type + " note = 3;", ""))
        .hasMessageContaining(
            "note: its number 3 is used again with another type: it was int32 amount, and is now "
                + type);
    assertThat(json("int32 amount = 3;", "amount: 1")).isEqualTo("{'amount':1}");
  }

  @Test
  void swappedNamesFollowTheirNumbersButShiftedOnesAreRefused() throws Exception {
    json("int32 a = 1; int32 b = 2; int32 c = 3;", "");

    assertThatThrownBy(() -> json("int32 a = 1; int32 c = 2;", ""))
        .hasMessageContaining("c: it has moved from number 3 to 2, which was that of b");
    assertThat(json("int32 b = 1; int32 a = 2;", "b: 1 a: 2")).isEqualTo("{'a':1,'b':2}");
  }

  @Test
  void aNewNumberTakesAnOldNameOnlyIfThatIsFree() throws Exception {
    read = paths("a", "b");
    json("int32 a = 1; int32 b = 2;", "");

    assertThat(json("int32 a_old = 1; int32 a = 7; int32 b = 8;", "a_old: 1 a: 2 b: 3"))
        .isEqualTo("{'a':1,'a_7':2,'b':3}");
    assertThat(json("int32 a = 7;", "a: 2")).isEqualTo("{'a_7':2}");
  }

  @Test
  void aPrivateNameNeverBecomesAPublicOne() throws Exception {
    hidden = paths("ssn");
    json("string ssn = 1;", "");

    assertThatThrownBy(() -> json("string old = 1; string ssn = 7;", ""))
        .hasMessageContaining("field 7 has been called ssn")
        .hasMessageContaining("read as ssn_7");
    hidden = paths("ssn", "ssn_7");
    assertThat(json("string old = 1; string ssn = 7;", "")).isEqualTo("{'ssn':'','ssn_7':''}");
  }

  @Test
  void anotherTopicHasItsOwnNumbersButSharesKnownNames() throws Exception {
    json("int32 amount = 1; int32 status = 2;", "");
    json("int32 total = 1;", "");
    byte[] bytes = hex("0801 1002");

    Payload other =
        records("int32 total = 1; int32 carrier = 2;")
            .reader
            .readValue(bytes, new KafkaRecord("other", 0, 0, 0, 0, null, bytes));

    assertThat(ProtoRecords.text(other)).isEqualTo("{\"amount\":1,\"carrier\":2}");
  }

  @Test
  void connectsRowsGoByNameAndASkimLeavesNoTrace() throws Exception {
    json("int32 a = 1; string __deleted = 2;", "");
    assertThat(json("int32 b = 1; string __deleted = 2;", "b: 1"))
        .isEqualTo("{'b':1,'__deleted':''}");

    records("int32 a = 1;").reader.skimValue(new byte[0], ProtoRecords.record(new byte[0]));
    assertThat(table.bySubject).isEmpty();
  }

  @Test
  void aReaderThatLosesARaceTakesTheWinnersNames() throws Exception {
    table.beforeReplace =
        () ->
            table.bySubject.put(
                "orders-value",
                List.of(new NumberedField(1, "int32", List.of("amount"), List.of())));

    assertThat(json("int32 total = 1;", "total: 1")).isEqualTo("{'amount':1}");
  }

  private String json(String body, String text) throws Exception {
    return records(body).json(text);
  }

  private ProtoRecords records(String body) {
    return ProtoRecords.of(body, new FieldRules(table, read, hidden, true));
  }

  private static final class Remembered implements NumberStore {
    private static final long serialVersionUID = 1L;

    final Map<String, List<NumberedField>> bySubject = new HashMap<>();
    Runnable beforeReplace = () -> {};

    @Override
    public Map<String, List<NumberedField>> read(String message) {
      return Map.copyOf(bySubject);
    }

    @Override
    public boolean replace(
        String subject, String message, List<NumberedField> read, List<NumberedField> fields) {
      beforeReplace.run();
      boolean isUnchanged = read.equals(bySubject.getOrDefault(subject, List.of()));
      if (isUnchanged) {
        bySubject.put(subject, fields);
      }
      return isUnchanged;
    }
  }
}
