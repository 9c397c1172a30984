package io.tidewater.cli.e2e;

import io.tidewater.cli.testing.CliProcess;
import java.io.IOException;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.Test;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import static org.assertj.core.api.Assertions.assertThat;
import static io.tidewater.cli.upkeep.Erasing.event;

import io.tidewater.cli.upkeep.Erasing;
import io.tidewater.cli.upkeep.Remains;

/** A job dies between a checkpoint and its commit, and a file of that commit holds the subject. */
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
      assertResumesWithoutTheSubject(erasing);
    }
  }

  private static void assertResumesWithoutTheSubject(Erasing erasing) throws IOException {
    erasing.catchUp("run");
    assertThat(erasing.rows("id")).containsExactly("kept");
    assertThat(Remains.in(erasing.home(), SUBJECT)).isEmpty();
  }

  private Erasing haltedBeforeItsCommit() throws Exception {
    var pipeline = new TestPipeline(BROKER, directory, 1);
    pipeline.send(0, event(SUBJECT, 1), event("kept", 1), event("gone", 1, "op", "delete"), event(SUBJECT, 0, "op", "delete"));
    FaultyCatalog.install(pipeline).turnOn(FaultyCatalog.Fault.HALT_BEFORE_COMMIT);
    List<String> options = List.of("-Djava.io.tmpdir=" + directory);
    try (CliProcess run = pipeline.cli().spawnWith(List.of(), options, pipeline.arguments("run"))) {
      run.outcome().exits(FaultyCatalog.HALTED);
    }
    pipeline.without("catalog");
    assertThat(pipeline.rows()).isEmpty();
    assertThat(Remains.in(pipeline.cli().home(), SUBJECT)).map(Remains.Find::place).contains(Remains.Place.ROW);
    return new Erasing(pipeline);
  }
}
