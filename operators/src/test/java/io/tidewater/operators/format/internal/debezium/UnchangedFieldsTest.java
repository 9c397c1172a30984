package io.tidewater.operators.format.internal.debezium;

import static io.tidewater.operators.format.internal.debezium.Changes.reader;
import static io.tidewater.operators.format.internal.debezium.Changes.text;
import static io.tidewater.operators.format.internal.debezium.Changes.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.format.internal.envelope.RecordContent.Delete;
import io.tidewater.operators.format.internal.envelope.RecordContent.Write;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnchangedFieldsTest {
  private static final String MARKER = "'" + ChangeLog.UNAVAILABLE_VALUE + "'";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'abc'",
        "'\\u0061bc'",
        "'YWJj'",
        "'616263'",
        "['abc']",
        "['YWJj']",
        "[97, 98, 99]",
        "['1970-04-08','1970-04-09','1970-04-10']",
        "['90015098-3cd2-3fb0-9696-3f7d28e17f72']",
        "{'abc':'abc'}",
        "'{\\'abc\\':\\'abc\\'}'"
      })
  void aMarkerIsFoundInEveryForm(String value) throws BadValueException {
    for (String configured : new String[] {"abc", "hex:616263"}) {
      Write update = write(reader(configured), update("null", "{'a':" + value + ",'id':1}"));

      assertThat(text(update.after())).isEqualTo("{'id':1}");
      assertThat(update.unchanged()).containsExactly("a");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'abcd'",
        "'abd'",
        "['abc','abc']",
        "[['abc']]",
        "[97,98]",
        "[97,98,99,0]",
        "[]",
        "{}",
        "{'abc':'abc','b':'c'}",
        "{'b':'abc'}",
        "{'abc':{}}",
        "null"
      })
  void aValueThatOnlyResemblesAMarkerStays(String value) throws BadValueException {
    Write update = write(reader("abc"), update("null", "{'a':" + value + ",'id':1}"));

    assertThat(text(update.after())).isEqualTo("{'a':" + value + ",'id':1}");
    assertThat(update.unchanged()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"'x'", "'lo\\ng ø'", "[0]", "{'k':null}"})
  void aRealValueIsTakenFromBefore(String value) throws BadValueException {
    String after = "{'id':1.0, 'a' : " + MARKER + " ,'b':" + MARKER + ",'c':'new'}";

    Write update = write(reader(), update("{'c':'old','a':" + value + "}", after));

    assertThat(text(update.after())).isEqualTo("{'id':1.0,'a':" + value + ",'c':'new'}");
    assertThat(update.unchanged()).containsExactly("b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "''", "[ ]", "{}", "'{}'", "0", "false", MARKER})
  void whatFillsAKeyOnlyImageIsNotTaken(String value) throws BadValueException {
    Write update = write(reader(), update("{'a':" + value + "}", "{'id':1,'a':" + MARKER + "}"));

    assertThat(text(update.after())).isEqualTo("{'id':1}");
    assertThat(update.unchanged()).containsExactly("a");
  }

  @Test
  void aDeleteLosesItsMarkers() throws BadValueException {
    Delete delete = (Delete) Changes.read("{'op':'d','before':{'a':" + MARKER + ",'id':1}}");

    assertThat(text(delete.before())).isEqualTo("{'id':1}");
  }

  @Test
  void aMarkerDoesNotHideARepeatedField() {
    assertThatThrownBy(() -> Changes.read(update("null", "{'a':'x','a':" + MARKER + "}")))
        .hasMessage("a: the field is given twice");
  }

  private static String update(String before, String after) {
    return "{'op':'u','before':" + before + ",'after':" + after + "}";
  }
}
