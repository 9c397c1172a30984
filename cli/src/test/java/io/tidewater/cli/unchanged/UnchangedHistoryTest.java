package io.tidewater.cli.unchanged;

import static io.tidewater.cli.unchanged.Changes.MARKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.TestBroker;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class UnchangedHistoryTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  @TempDir Path directory;

  @Test
  void aVersionHasTheValueOfTheOneBeforeItWheneverThatArrives() {
    String columns = "at: timestamptz, n: %s, body: string";
    try (Changes db = history(columns.formatted("int"))) {
      db.pipeline.with("event-time", "{column: at}").with("late", "{policy: hold}");
      for (int id = 1; id <= 3; id++) {
        db.create(id, row("02T09", 1, "'old'"));
      }
      db.run();
      db.update(1, row("01T09", 2, "'late'"));
      db.update(1, row("02T10", 3, MARKER));
      db.update(2, row("02T10", 5_000_000_000L, "'dead'"));
      db.update(2, row("02T11", 3, MARKER));
      db.update(2, row("02T11", 4, MARKER));
      db.changeKey(3, 4, row("02T11", 1, MARKER), true);
      db.update(4, row("02T12", 2, MARKER));
      db.update(6, row("02T12", 1, MARKER));
      db.run("--parallelism", 2);

      assertThat(db.pipeline.cells("id n body"))
          .containsExactly(
              "1 1 old", "1 3 old", "2 1 old", "2 4 old", "3 1 old", "4 1 old", "4 2 old");
      assertThat(db.reasons()).hasSize(2).anyMatch(reason -> reason.contains("no earlier version"));
      db.audit();

      db.pipeline.command("repair", "--until-caught-up").exits(0);
      db.pipeline.with("columns", "{id: int, %s}".formatted(columns.formatted("long")));
      db.pipeline.command("replay", "--until-caught-up").exits(0);

      assertThat(db.pipeline.cells("id n body"))
          .containsExactly(
              "1 1 old",
              "1 2 late",
              "1 3 late",
              "2 1 old",
              "2 4 dead",
              "2 5000000000 dead",
              "3 1 old",
              "4 1 old",
              "4 2 old");
      db.audit();
    }
  }

  @Test
  void aValueOutlastsAFilterAndTheErasureOfTheChangeThatSetIt() {
    try (Changes db = history("n: int, mail: string, body: string")) {
      db.pipeline.with("where", "n > 0");
      db.create(1, "'n':1,'mail':'ann','body':'first'");
      db.update(1, "'n':2,'mail':'ann','body':" + MARKER);
      db.update(1, "'n':3,'mail':'bo','body':" + MARKER);
      db.create(2, "'n':0,'mail':'cy','body':'hidden'");
      db.update(2, "'n':1,'mail':'cy','body':" + MARKER);
      db.run();
      db.audit();

      Cli cli = new Cli(db.pipeline.cli().home(), Map.of("TIDEWATER_SECRET", "pepper"));
      cli.run(db.pipeline.arguments("erase", "--column", "mail", "--value", "ann")).exits(0);
      cli.run(db.pipeline.arguments("audit")).exits(0);
      assertThat(db.pipeline.cells("id n body")).containsExactly("1 3 first", "2 1 hidden");
    }
  }

  private Changes history(String columns) {
    Changes db = new Changes(BROKER, directory, columns);
    db.pipeline.without("upsert").with("job", "history").with("history", "{key: id}");
    return db;
  }

  private static String row(String hour, long n, String body) {
    return "'at':'2026-03-%s:00:00Z','n':%d,'body':%s".formatted(hour, n, body);
  }

  @Test
  void aLateUpdateIsADeadLetterIfTheChangeThatSetItsValueWasReplaced() {
    try (Changes db = history("at: timestamptz, n: int, body: string")) {
      db.pipeline.with("event-time", "{column: at}").with("late", "{policy: hold}");
      db.create(1, row("02T09", 1, "'old'"));
      db.run();
      db.update(1, row("02T10", 2, "'replaced'"));
      db.update(1, row("01T09", 3, MARKER));
      db.update(1, row("02T10", 4, "'new'"));
      db.update(1, row("01T10", 5, MARKER));
      db.run();
      db.pipeline.command("repair", "--until-caught-up").exits(0);
      assertThat(db.pipeline.cells("n body")).containsExactly("1 old", "4 new", "5 new");
      assertThat(db.reasons()).singleElement().asString().contains("may have set it");
    }
  }
}
