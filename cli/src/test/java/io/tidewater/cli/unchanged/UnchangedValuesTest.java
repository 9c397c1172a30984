package io.tidewater.cli.unchanged;

import static io.tidewater.cli.unchanged.Changes.MARKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class UnchangedValuesTest {
  private static final String LARGE = Collections.nCopies(600, 0.25).toString();

  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  @TempDir Path directory;

  @Test
  void aChangeOfKeyKeepsTheLargeValue() {
    try (Changes db = new Changes(BROKER, directory, "body: string")) {
      db.create(1, "'body':'stored'");
      db.create(3, "'body':'outdated'");
      db.run();
      db.changeKey(1, 2, "'body':" + MARKER, true);
      db.update(3, "'body':'newer'");
      db.update(3, "'body':" + MARKER);
      db.changeKey(3, 4, "'body':" + MARKER, false);
      db.create(5, "'body':'twice'");
      db.changeKey(5, 7, "'body':" + MARKER, false);
      db.changeKey(7, 8, "'body':" + MARKER, true);
      db.update(8, "'body':" + MARKER);
      db.changeKey(9, 10, "'body':" + MARKER, true);
      db.run("--parallelism", 2);

      assertThat(db.pipeline.cells("id body")).containsExactly("2 stored", "4 newer", "8 twice");
      assertThat(db.reasons()).singleElement().asString().contains("old key cannot be found");
      db.audit();
    }
  }

  @Test
  void aVariantKeepsItsUnchangedValue() {
    try (Changes db =
        new Changes(BROKER, directory, "doc: {type: variant, format: json}, vector: variant")) {
      db.create(1, "'doc':'[1, 2]','vector':null");
      db.create(2, "'doc':'" + LARGE + "','vector':" + LARGE);
      db.create(3, "'doc':'" + LARGE + "','vector':[]");
      db.run();
      db.update(1, "'doc':" + MARKER + ",'vector':[1]");
      db.update(2, "'doc':'[]','vector':null");
      db.update(3, "'doc':null,'vector':null");
      db.run();

      assertThat(db.pipeline.rows())
          .map(row -> row.get("id") + " " + row.get("doc").size() + " " + row.get("vector").size())
          .containsExactlyInAnyOrder("1 2 1", "2 600 600", "3 0 0");
      assertThat(db.reasons()).singleElement().asString().startsWith("vector: it is null");
      db.audit();
    }
  }

  @Test
  void aNullAfterALargeVectorIsRefusedAndOtherNullsLand() {
    try (Changes db = new Changes(BROKER, directory, "title: string, vector: list<double>")) {
      for (int id : List.of(1, 2, 3)) {
        db.create(id, vector("a", LARGE));
      }
      db.create(4, vector("a", "[1.0]"));
      db.create(5, vector("a", "null"));
      db.run();
      db.update(1, vector("b", "null"));
      db.update(1, vector("c", "null"));
      db.update(2, vector("a", LARGE), vector("b", "null"));
      db.update(3, vector("b", "[1.0]"));
      db.update(3, vector("c", "null"));
      db.update(4, vector("b", "null"));
      db.update(5, vector("b", "null"));
      db.changeKey(5, 12, vector("c", "null"), true);
      db.create(6, vector("a", LARGE));
      db.update(6, vector("b", "null"));
      db.create(7, vector("a", LARGE));
      db.changeKey(7, 8, vector("b", "null"), true);
      db.create(9, vector("a", LARGE));
      db.changeKey(9, 11, vector("b", "null"), false);
      db.run("--parallelism", 2);
      String[] rows = {"1 a 600", "2 b 0", "3 c 0", "4 b 0", "6 a 600", "12 c 0"};

      assertThat(sizes(db)).containsExactlyInAnyOrder(rows);
      assertThat(db.reasons())
          .hasSize(5)
          .allMatch(reason -> reason.startsWith("vector: it is null"))
          .allMatch(reason -> reason.contains("REPLICA IDENTITY FULL"));
      db.pipeline.command("replay", "--until-caught-up").exits(0);
      assertThat(sizes(db)).containsExactlyInAnyOrder(rows);
      db.audit();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ingest", "history"})
  void jobsThatKeepEveryChangeRefuseTheSameNulls(String job) {
    try (Changes db = new Changes(BROKER, directory, "title: string, vector: list<double>")) {
      db.pipeline.without("upsert").with("job", job);
      if (job.equals("history")) {
        db.pipeline.with("history", "{key: id}");
      }
      db.create(1, vector("a", LARGE));
      db.create(3, vector("a", "[1.0]"));
      db.run();
      db.update(1, vector("b", "null"));
      db.update(3, vector("b", "null"));
      db.run();

      assertThat(sizes(db)).containsExactlyInAnyOrder("1 a 600", "3 a 1", "3 b 0");
      assertThat(db.reasons()).singleElement().asString().startsWith("vector: it is null");
      db.audit();
    }
  }

  @Test
  void aListThatMayHaveNoMarkerIsInDoubtOnlyAfterALargeValue() {
    try (Changes db = new Changes(BROKER, directory, "vector: list<int>")) {
      db.create(5, "'vector':" + Collections.nCopies(600, 70_000));
      db.create(1, "'vector':" + Collections.nCopies(600, 7));
      db.update(1, "'vector':null");
      db.create(2, "'vector':[7]");
      db.update(2, "'vector':null");
      db.update(3, "'vector':null");
      db.create(4, "'vector':" + Collections.nCopies(600, 70_000));
      db.update(4, "'vector':null");
      db.update(5, "'vector':null");
      db.run();

      assertThat(db.pipeline.cells("id vector"))
          .hasSize(5)
          .contains("2 null", "3 null", "4 null", "5 null")
          .doesNotContain("1 null");
      assertThat(db.reasons()).singleElement().asString().startsWith("vector: it is null");
      db.audit();
    }
  }

  @Test
  void aReplayedDeadLetterMendsTheValuesAfterIt() {
    try (Changes db = new Changes(BROKER, directory, "n: int, body: string")) {
      for (int id : List.of(1, 2, 3, 4)) {
        db.create(id, "'n':1,'body':'old'");
      }
      db.update(1, "'n':5000000000,'body':'new'");
      db.update(1, "'n':3,'body':" + MARKER);
      db.update(2, "'n':5000000000,'body':" + MARKER);
      db.update(2, "'n':3,'body':" + MARKER);
      db.update(3, "'n':5000000000,'body':'new'");
      db.update(4, "'n':5000000000,'body':'new'");
      db.update(4, "'n':3,'body':" + MARKER);
      db.run();
      db.update(3, "'n':3,'body':" + MARKER);
      // The old key's row is newer than the dead letter, but its value is not.
      db.changeKey(4, 5, "'n':3,'body':" + MARKER, true);
      db.run();

      assertThat(db.pipeline.cells("id n body")).containsExactly("1 3 old", "2 3 old", "3 3 old");
      assertThat(db.reasons())
          .hasSize(5)
          .filteredOn(reason -> reason.contains("old key"))
          .hasSize(1);
      db.audit();

      db.pipeline.with("columns", "{id: int, n: long, body: string}");
      db.pipeline.command("replay", "--until-caught-up").exits(0);
      assertThat(db.pipeline.cells("id n body"))
          .containsExactly("1 3 new", "2 3 old", "3 3 new", "5 3 new");
      db.audit();
    }
  }

  @Test
  void aRepairedUpdateMendsTheValuesAfterIt() {
    try (Changes db = new Changes(BROKER, directory, "at: timestamptz, body: string")) {
      db.pipeline.with("event-time", "{column: at}").with("late", "{policy: hold}");
      db.create(1, "'at':'2026-03-02T09:00:00Z','body':'old'");
      db.create(2, "'at':'2026-03-02T09:00:00Z','body':null");
      db.run();
      // This row has no value to keep meanwhile, so its second update follows the first.
      db.update(2, "'at':'2026-03-01T09:00:00Z','body':'first'");
      db.update(2, "'at':'2026-03-02T09:00:00Z','body':" + MARKER);
      db.update(1, "'at':'2026-03-01T09:00:00Z','body':'new'");
      db.update(1, "'at':'2026-03-02T10:00:00Z','body':" + MARKER);
      db.run();

      assertThat(db.pipeline.count("held")).isEqualTo(3);
      assertThat(db.pipeline.cells("id body")).containsExactly("1 old", "2 null");
      db.audit();
      db.pipeline.command("repair", "--until-caught-up").exits(0);
      assertThat(db.pipeline.cells("id body")).containsExactly("1 new", "2 first");
      assertThat(db.pipeline.cells("at")).anyMatch(at -> at.contains("T10:00"));
      db.audit();
    }
  }

  @Test
  void aDeleteWithAMadeUpKeyDeletesNoOtherRow() {
    try (Changes db = new Changes(BROKER, directory, "code: int, name: string")) {
      db.pipeline.with("upsert", "{key: code}");
      db.create(1, "'code':0,'name':'zero'");
      db.create(3, "'code':7,'name':'seven'");
      db.create(5, "'code':8,'name':'eight'");
      db.delete(3, "'code':0,'name':null");
      db.delete(5, "'code':8,'name':'eight'");
      db.run();

      assertThat(db.pipeline.cells("code")).containsExactly("0", "7");
      assertThat(db.reasons()).anyMatch(reason -> reason.startsWith("code: the delete has only"));
      db.audit();
    }
  }

  @Test
  void aDeleteWithAMadeUpOrderDoesNotLoseInSilence() {
    try (Changes db = new Changes(BROKER, directory, "revision: int, name: string")) {
      db.pipeline.with("upsert", "{key: id, order-by: revision}");
      db.create(1, "'revision':4,'name':'a'");
      db.create(2, "'revision':0,'name':'b'");
      db.delete(1, "'revision':0,'name':null");
      db.delete(2, "'revision':0,'name':'b'");
      db.run();

      assertThat(db.pipeline.cells("id")).containsExactly("1");
      assertThat(db.reasons()).singleElement().asString().startsWith("revision: the delete has");
    }
  }

  private static String vector(String title, String vector) {
    return "'title':'%s','vector':%s".formatted(title, vector);
  }

  private static List<String> sizes(Changes db) {
    return db.pipeline.rows().stream()
        .map(
            row ->
                row.get("id") + " " + row.path("title").asText() + " " + row.path("vector").size())
        .toList();
  }
}
