package io.tidewater.cli.e2e;

import static io.tidewater.cli.erase.Erasing.event;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.erase.Erasing;
import io.tidewater.cli.erase.Remains;
import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A job dies between a checkpoint and its commit, and a file of that commit holds the subject. */
@Tag("slow")
class ErasePendingCommitTest {
  private static final String SUBJECT = "the-subject";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void theFileGoesAndTheJobLosesNothingElse() throws Exception {
    try (Erasing erasing = haltedBeforeItsCommit()) {
      JsonNode receipt = erasing.erase("id", SUBJECT);
      assertThat(receipt.requiredAt("/removed/pending_files_deleted").asInt()).isPositive();
      assertThat(receipt.required("checkpoints_dropped").asBoolean()).isTrue();
      assertThat(Remains.in(erasing.home(), SUBJECT)).isEmpty();
      assertResumesWithoutTheSubject(erasing);
    }
  }

  @Test
  void theBanAloneKeepsTheSubjectOutOfTheRestoredCommit() throws Exception {
    try (Erasing erasing = haltedBeforeItsCommit()) {
      erasing.banOnly(SUBJECT);
      erasing.catchUp("run");
      assertThat(erasing.rows("id")).containsExactly("kept");
      // The manifests of the commit that never landed are left for the erasure's second call.
      assertThat(Remains.in(erasing.home(), SUBJECT))
          .map(Remains.Find::place)
          .containsOnly(Remains.Place.AVRO);
      erasing.erase("id", SUBJECT);
      assertThat(Remains.in(erasing.home(), SUBJECT)).isEmpty();
    }
  }

  private static void assertResumesWithoutTheSubject(Erasing erasing) throws IOException {
    erasing.catchUp("run");
    assertThat(erasing.rows("id")).containsExactly("kept");
    assertThat(Remains.in(erasing.home(), SUBJECT)).isEmpty();
  }

  private Erasing haltedBeforeItsCommit() throws Exception {
    var pipeline = new TestPipeline(BROKER, directory, 1);
    pipeline.send(
        0,
        event(SUBJECT, 1),
        event("kept", 1),
        event("gone", 1, "op", "delete"),
        event(SUBJECT, 0, "op", "delete"));
    FaultyCatalog.install(pipeline).turnOn(FaultyCatalog.Fault.HALT_BEFORE_COMMIT);
    List<String> options = List.of("-Djava.io.tmpdir=" + directory);
    try (CliProcess run = pipeline.cli().spawnWith(List.of(), options, pipeline.arguments("run"))) {
      run.outcome().exits(FaultyCatalog.HALTED);
    }
    pipeline.without("catalog");
    assertThat(pipeline.rows()).isEmpty();
    assertThat(Remains.in(pipeline.cli().home(), SUBJECT))
        .map(Remains.Find::place)
        .contains(Remains.Place.ROW);
    return new Erasing(pipeline);
  }
}
