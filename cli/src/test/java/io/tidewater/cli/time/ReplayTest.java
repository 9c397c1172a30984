package io.tidewater.cli.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ReplayTest extends TimeCase {

  @Test
  void deadLettersArriveOnceAfterTheFileIsMendedAndTheRestStayAsTheyAre() throws IOException {
    createPipeline(1);
    pipeline.appending().with("unknown-fields", "reject");
    pipeline.send(0, event("good", "10:00"), withNote("a"), "not JSON", withNote("b"));
    pipeline.catchUp();
    assertThat(numbers("replay")).isEqualTo(Map.of("backlog", 3));

    once("replay").exits(0);

    assertThat(ids()).containsExactly("good");
    assertThat(numbers("replay")).isEqualTo(Map.of("read", 3, "dead", 3, "backlog", 3));

    pipeline.with("unknown-fields", "ignore");
    replayAndExpectTheMendedOnce();
    replayAndExpectTheMendedOnce();

    // Another change to the decoding starts a new pass over records that have arrived already.
    withEventTime("max-future: 2h");
    replayAndExpectTheMendedOnce();
    assertThat(numbers("counts")).isEqualTo(Map.of("read", 4, "accepted", 1, "dead", 3));
    assertThat(watermark()).isEqualTo(at("09:40"));
  }

  @Test
  void aNewPassFindsARowThatTheFileNowGivesAnotherPartition() {
    replayThenReadTheTimeFromAnotherField("{}");

    once("replay").exits(0);

    assertThat(ids()).containsExactly("a");
  }

  @Test
  void aNewPassThatWouldGiveARowAnotherKeyIsRefusedUnlessForced() {
    replayThenReadTheTimeFromAnotherField("{dedupe-by: [id, at]}");

    assertThat(once("replay").exits(1).err()).contains("under other keys", "--force");
    assertThat(ids()).containsExactly("a");

    once("replay", "--force").exits(0);
    assertThat(ids()).containsExactly("a", "a");
  }

  private void replayThenReadTheTimeFromAnotherField(String ingest) {
    createPipeline(1);
    pipeline
        .appending()
        .with("ingest", ingest)
        .withTable("partition-by: [day(at)]")
        .with("unknown-fields", "reject")
        .send(0, event("a", "11:00").replace("}", ", \"sent\": \"2019-01-01T00:00:00Z\"}"));
    pipeline.catchUp();
    pipeline.with("unknown-fields", "ignore");
    once("replay").exits(0);
    pipeline.with("columns", "{id: string, revision: long, at: {type: timestamptz, from: sent}}");
  }

  private void replayAndExpectTheMendedOnce() throws IOException {
    once("replay").exits(0);

    assertThat(ids()).containsExactlyInAnyOrder("good", "a", "b");
    assertThat(numbers("replay"))
        .isEqualTo(Map.of("read", 3, "accepted", 2, "dead", 1, "backlog", 1));
    assertThat(BROKER.read(pipeline.name() + ".dead")).hasSize(3);
  }

  private static String withNote(String id) {
    return event(id, "11:00").replace("}", ", \"note\": \"new\"}");
  }
}
