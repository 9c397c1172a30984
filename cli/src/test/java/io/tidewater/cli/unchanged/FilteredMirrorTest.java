package io.tidewater.cli.unchanged;

import static io.tidewater.cli.unchanged.Changes.MARKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Filters and computed columns beside the values that PostgreSQL leaves out. */
@Tag("slow")
class FilteredMirrorTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void noValueIsLostOrMadeUp() {
    String columns =
        "n: int, body: string, size: {type: int, expr: CHAR_LENGTH(body)}, scores: list<double>, marks: {type: list<double>, store: false}";
    String small = ",'scores':[1],'marks':[1]";
    try (Changes changes = new Changes(BROKER, directory, columns)) {
      changes.pipeline.with(
          "where", "n > 0 AND CARDINALITY(scores) > 0 AND CARDINALITY(marks) > 0");
      for (int id = 1; id <= 5; id++) {
        changes.create(id, "'n':1,'body':'long'" + small);
      }
      changes.create(6, "'n':1,'body':'x','marks':[1],'scores':[" + "0.123,".repeat(999) + "1]");
      changes.run();
      changes.update(1, "'n':2,'body':" + MARKER + small);
      changes.update(2, "'n':0,'body':" + MARKER + small);
      changes.update(3, "'n':0,'body':'other'" + small);
      changes.update(3, "'n':3,'body':" + MARKER + small);
      changes.changeKey(4, 14, "'n':0,'body':" + MARKER + small, true);
      changes.update(5, "'n':5,'body':'x','scores':[1],'marks':null");
      changes.update(6, "'n':6,'body':'x','scores':null,'marks':[1]");
      changes.run();

      assertThat(changes.pipeline.cells("id n body size"))
          .containsExactly("1 2 long 4", "3 3 other 5", "5 1 long 4", "6 1 x 1");
      assertThat(changes.reasons())
          .hasSize(2)
          .allMatch(reason -> reason.contains("REPLICA IDENTITY FULL"))
          .anyMatch(reason -> reason.startsWith("marks: "))
          .anyMatch(reason -> reason.startsWith("scores: "));

      changes.audit();
    }
  }

  @Test
  void aDeadLetterThatFailsTheFilterTakesNoValueFromALaterUpdate() {
    try (Changes changes = new Changes(BROKER, directory, "n: int, body: string")) {
      changes.pipeline.with("where", "n > 0");
      changes.create(1, "'n':1,'body':'kept'");
      changes.update(1, "'n':-5000000000,'body':" + MARKER);
      changes.update(1, "'n':3,'body':" + MARKER);
      changes.run();
      assertThat(changes.pipeline.cells("n body")).containsExactly("1 kept");

      changes.pipeline.with("columns", "{id: int, n: long, body: string}");
      changes.pipeline.command("replay", "--until-caught-up").exits(0);
      assertThat(changes.pipeline.cells("n body")).containsExactly("3 kept");
    }
  }

  @Test
  void aRowThatStartsToPassTakesItsLargeValuesFromKafka() {
    String columns = "n: int, a: {type: string, allowed: [first, kept, new]}, b: string";
    String neither = ",'a':" + MARKER + ",'b':" + MARKER;
    try (Changes changes = new Changes(BROKER, directory, columns)) {
      changes.pipeline.with("where", "n > 0");
      changes.create(1, "'n':0,'a':'first','b':'first'");
      changes.update(1, "'n':0,'a':" + MARKER + ",'b':'second'");
      changes.create(2, "'n':1,'a':'kept','b':'kept'");
      changes.update(2, "'n':0" + neither);
      changes.create(3, "'n':0,'a':'BREAKS THE RULE','b':'x'");
      changes.update(4, "'n':0" + neither);
      changes.run();

      changes.update(1, "'n':1" + neither);
      changes.update(1, "'n':2" + neither);
      changes.update(2, "'n':2" + neither);
      changes.update(3, "'n':3" + neither);
      changes.update(4, "'n':4" + neither);
      changes.create(5, "'n':0,'a':'new','b':'new'");
      changes.update(5, "'n':5" + neither);
      changes.run();

      assertThat(changes.pipeline.cells("id n a b"))
          .containsExactly("1 2 first second", "2 2 kept kept", "5 5 new new");
      assertThat(changes.reasons()).hasSize(2).allMatch(reason -> reason.contains("no earlier"));
      changes.audit();

      changes.pipeline.with("columns", "{id: int, n: int, a: string, b: string}");
      changes.pipeline.command("replay", "--until-caught-up").exits(0);
      assertThat(changes.pipeline.cells("id n a")).hasSize(4).contains("3 3 BREAKS THE RULE");
    }
  }
}
