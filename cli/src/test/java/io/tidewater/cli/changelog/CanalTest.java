package io.tidewater.cli.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Records with several rows, through the jobs and commands that read them. */
@Tag("slow")
class CanalTest {
  private static final String TYPES = "{'id':'int(11)','mail':'varchar(40)','n':'bigint(20)'}";
  private static final long NOON = Instant.parse("2026-03-02T12:00:00Z").toEpochMilli();
  private static final int EARLIER = -10_000;

  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;
  private int batch;

  @BeforeEach
  void createPipeline() {
    pipeline =
        new TestPipeline(BROKER, directory, 1)
            .withSource("format", "canal-json")
            .without("event-time")
            .without("upsert")
            .without("columns");
  }

  @Test
  void anUpsertIsRightAfterRepairReplayAndBackfill() throws IOException {
    String columns =
        "{id: int, mail: string, n: {type: long, max: %d}, twice: {type: long, expr: 'n * 2'}}";
    pipeline
        .with("columns", columns.formatted(9))
        .with("where", "n >= 0")
        .with("late", "{policy: hold}");
    String first = change("INSERT", 0, null, row(1, 1), row(2, 1), row(3, 1), row(4, 1));
    pipeline.send(
        0,
        first,
        change("UPDATE", 0, "[{'n':'1'},{'n':'1'}]", row(1, 10), row(2, 2)),
        change("UPDATE", 0, "[{'n':'10'},{'n':'1'}]", row(1, 3), row(4, -1)),
        first);
    pipeline.catchUp();
    pipeline.send(0, change("UPDATE", EARLIER, "[{'id':'3'}]", row(5, 1)));
    pipeline.catchUp();

    assertThat(pipeline.cells("id n twice")).containsExactly("1 3 6", "2 1 2", "3 1 2");
    assertThat(Stream.of("read", "accepted", "held", "dead", "ignored"))
        .map(pipeline::count)
        .containsExactly(5L, 2L, 1L, 1L, 1L);
    pipeline.command("audit").exits(0);

    pipeline.command("repair", "--until-caught-up").exits(0);
    pipeline.with("columns", columns.formatted(99)).command("replay", "--until-caught-up").exits(0);
    batch = -99;
    Path old =
        Files.writeString(
            directory.resolve("old.jsonl"),
            change("INSERT", -99, null, row(3, 7), row(6, 7))
                + "\n{\"id\":1,\"n\":8}\n{\"id\":7,\"n\":8}");
    pipeline.command("backfill", "--source-file", old).exits(0);

    assertThat(pipeline.cells("id n")).containsExactly("1 3", "2 2", "5 1", "6 7", "7 8");
    pipeline.command("audit").exits(0);
  }

  @Test
  void anIngestKeepsEveryRowOfALateRecordButAnErasedOne() {
    pipeline.with("job", "ingest").with("late", "{policy: hold}");
    pipeline.send(0, change("INSERT", 0, null, row(1, 1), row(2, 1)));
    pipeline.catchUp();
    pipeline.send(0, change("DELETE", EARLIER, null, row(1, 1), row(3, 1), row(2, 1)));
    pipeline.catchUp();

    new Cli(pipeline.cli().home(), Map.of("TIDEWATER_SECRET", "a secret that is long enough"))
        .run(pipeline.arguments("erase", "--column", "mail", "--value", "m3@example.com"))
        .exits(0);
    assertThat(pipeline.command("peek", "late").exits(0).out())
        .contains("m2@")
        .doesNotContain("m3@");
    Cli withSecret =
        new Cli(pipeline.cli().home(), Map.of("TIDEWATER_SECRET", "a secret that is long enough"));
    withSecret.run(pipeline.arguments("repair", "--until-caught-up")).exits(0);

    assertThat(pipeline.cells("_source_op id")).containsExactly("c 1", "c 2", "d 1", "d 2");
    withSecret.run(pipeline.arguments("audit")).exits(0);
  }

  @Test
  void aHistoryEndsTheOldKeysIntervalAndTheJobStopsAtAnotherTable() {
    pipeline.with("job", "history");
    pipeline.send(
        0,
        change("INSERT", 0, null, row(1, 1), row(2, 1)),
        change("UPDATE", 5, "[{'id':'1'}]", row(3, 1)),
        change("UPDATE", 9, "[{'n':'1'}]", row(2, 2)),
        change("UPDATE", 8, "[{'n':'2'}]", row(2, 3)));
    pipeline.catchUp();

    assertThat(pipeline.cells("id n is_current"))
        .containsExactly("1 1 false", "2 1 false", "2 3 true", "3 1 true");

    pipeline.send(0, change("INSERT", 20, null, row(3, 9)).replace("\"users\"", "\"sellers\""));
    assertThat(pipeline.tryToCatchUp().exits(1).err()).contains("shop.users", "shop.sellers");
  }

  @Test
  void aTextThatMysqlLeftOutStaysAndSoDoesANullAfterASwitchToPartial() {
    pipeline.with("late", "{policy: hold}");
    pipeline.send(0, change("INSERT", 0, null, row(1, 1), row(2, 1)));
    pipeline.catchUp();
    pipeline.send(
        0,
        change("INSERT", 1, null, "{'id':'3','mail':null,'n':'1','body':'long'}")
            .replace("\"mysqlType\":{", "\"mysqlType\":{\"body\":\"text\","),
        change(
                "UPDATE",
                2,
                "[{'n':'1'},{'n':'1'},{'n':'1'}]",
                "{'id':'1','n':'2'}",
                "{'id':'3','n':'2'}",
                "{'id':'4','n':'2'}")
            .replace("\"mail\":\"varchar(40)\",", ""),
        change("UPDATE", EARLIER, "[{'n':'1'}]", row(2, 2)),
        change("UPDATE", 3, "[{'mail':'m'}]", "{'id':'2','mail':null,'n':'2','body':null}")
            .replace("\"mysqlType\":{", "\"mysqlType\":{\"body\":\"text\","));
    pipeline.catchUp();
    List<String> rows =
        List.of("1 m1@example.com 2 null", "2 null 2 null", "3 null 2 long", "4 null 2 null");
    assertThat(pipeline.cells("id mail n body")).isEqualTo(rows);
    assertThat(pipeline.count("held")).isEqualTo(1);
    pipeline.command("audit").exits(0);

    pipeline.with("upsert", "{partial: true}").command("repair", "--until-caught-up").exits(0);
    assertThat(pipeline.cells("id mail n body")).isEqualTo(rows);
  }

  private static String row(int id, int n) {
    return "{'id':'%d','mail':'m%<d@example.com','n':'%d'}".formatted(id, n);
  }

  private String change(String type, int second, @Nullable String old, String... rows) {
    return "{'data':%s,'database':'shop','es':%d,'id':%d,'isDdl':false,'mysqlType':%s,'old':%s,'pkNames':['id'],'sql':'','table':'users','ts':%d,'type':'%s'}"
        .formatted(
            List.of(rows), NOON + 1000L * second, ++batch, TYPES, old, NOON + 60_000 + batch, type)
        .replace('\'', '"');
  }
}
