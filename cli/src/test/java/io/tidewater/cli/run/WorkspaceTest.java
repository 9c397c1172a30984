package io.tidewater.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.home.Home;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkspaceTest {
  private Home home;
  private Workspace workspace;

  @BeforeEach
  void open(@TempDir Path directory) throws IOException {
    home = Home.open(directory);
    workspace = new Workspace(home, "orders");
  }

  @Test
  void aNewWorkspaceHasNoState() throws IOException {
    assertThat(workspace.keepNewestState()).isEmpty();
  }

  @Test
  void takesTheCompleteCheckpointWithTheHighestNumber() throws IOException {
    Path job = workspace.newRun().resolve("job");
    complete(job.resolve("chk-9"));
    Path newest = complete(job.resolve("chk-10"));
    Files.createDirectories(job.resolve("chk-11"));
    Files.createDirectories(job.resolveSibling("savepoint-unfinished"));

    assertThat(workspace.keepNewestState()).contains(newest);
  }

  @Test
  void aSavepointIsNewerThanItsRunsCheckpoints() throws IOException {
    Path run = workspace.newRun();
    complete(run.resolve("job/chk-10"));
    Path savepoint = complete(run.resolve("savepoint-a"));

    assertThat(workspace.keepNewestState()).contains(savepoint);
  }

  @Test
  void keepsOnlyTheLastRunThatHasState() throws IOException {
    for (int run = 1; run <= 9; run++) {
      complete(workspace.newRun().resolve("savepoint-a"));
    }
    Path tenth = workspace.newRun();
    Path newest = complete(tenth.resolve("job/chk-1"));
    Files.createDirectories(workspace.newRun().resolve("job/chk-2"));

    assertThat(workspace.keepNewestState()).contains(newest);
    assertThat(tenth.getParent().toFile().list()).containsExactly("run-10");
    assertThat(workspace.newRun()).hasFileName("run-11");
  }

  @Test
  void droppingStateSparesOtherPipelinesAndTheUsersOwnFolders() throws IOException {
    Path run = workspace.newRun();
    complete(run.resolve("savepoint-a"));
    Path copy = complete(run.resolveSibling("run-1-copy/savepoint-a"));
    Path other = complete(new Workspace(home, "clicks").newRun().resolve("savepoint-a"));

    workspace.dropState();

    assertThat(workspace.keepNewestState()).isEmpty();
    assertThat(run).doesNotExist();
    assertThat(copy).exists();
    assertThat(other).exists();
  }

  @Test
  void openingClearsOnlyThatPipelinesScratchFiles() throws IOException {
    Path leftover = Files.createFile(workspace.scratch().resolve("index"));
    Path savepoint = complete(workspace.newRun().resolve("savepoint-a"));

    assertThat(new Workspace(home, "clicks").scratch()).isEmptyDirectory();
    assertThat(leftover).exists();
    assertThat(new Workspace(home, "orders").scratch()).isEmptyDirectory();
    assertThat(savepoint).exists();
  }

  private static Path complete(Path state) throws IOException {
    Files.createFile(Files.createDirectories(state).resolve("_metadata"));
    return state;
  }
}
