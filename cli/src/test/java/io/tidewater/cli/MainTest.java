package io.tidewater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.StopSignal;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Pipelines;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MainTest {
  @TempDir Path directory;
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  @Test
  void helpAndCheckCreateNoHome() throws IOException {
    var cli = new Cli(directory.resolve("home"));

    assertThat(cli.run("--help").exits(0).out()).contains("produce", "scan");
    assertThat(cli.run("produce", "--help").exits(0).out()).contains("--envelope", "--home");
    assertThat(cli.run("check", Pipelines.ingest(directory, "a", "")).exits(0).out())
        .contains("is valid");
    assertThat(cli.home()).doesNotExist();
  }

  @Test
  void versionAndCompletionCreateNoHome() {
    var cli = new Cli(directory.resolve("home"));

    assertThat(cli.run("--version").exits(0).out())
        .matches("tidewater \\d\\S+\nFlink [\\d.]+, Iceberg [\\d.]+, Kafka [\\d.]+\n");
    assertThat(cli.run("completion", "bash").exits(0).out()).contains("--until-caught-up");
    assertThat(cli.run("completion", "fish").exits(2).err()).contains("bash", "zsh");
    assertThat(cli.home()).doesNotExist();
  }

  @Test
  void badUsageAndBadFilesExitWith2() throws IOException {
    var cli = new Cli(directory.resolve("home"));
    Path pipeline = Pipelines.ingest(directory, "a", "");
    Path bad = Files.writeString(directory.resolve("bad"), Files.readString(pipeline) + "tabel: é");

    assertThat(cli.run().exits(2).err()).contains("Usage");
    assertThat(cli.run("scna").exits(2).err()).contains("scna");
    assertThat(cli.run("scan").exits(2).err()).contains("PIPELINE", "tidewater scan --help");
    assertThat(cli.run("peek", pipeline, "lost").exits(2).err()).contains("late or dead");
    assertThat(cli.run("check", bad).exits(2).err()).contains("bad:7:", "tabel");
    assertThat(cli.run("check", "@none.yaml").exits(2).err()).contains("@none.yaml");
  }

  @Test
  void homeMayFollowTheSubcommand() throws IOException {
    Path home = directory.resolve("after");
    String pipeline = Pipelines.ingest(directory, "a", "").toString();

    assertThat(execute(err, "scan", pipeline, "--home", home.toString())).isEqualTo(1);
    assertThat(home.resolve("logs/scan.log")).exists();
  }

  @Test
  void aHomeThatIsAFileIsNamed() throws IOException {
    Path pipeline = Pipelines.ingest(directory, "a", "");

    assertThat(new Cli(pipeline).run("scan", pipeline).exits(1).err())
        .contains(pipeline.toString(), "a file is in the way");
  }

  @Test
  void anUnexpectedFaultGoesToTheLogWithoutSecrets() {
    var terminal = new Terminal(OutputStream.nullOutputStream(), err);

    ExitCode exitCode =
        new Invocation(
                "test",
                directory,
                Map.of(),
                InputStream.nullInputStream(),
                terminal,
                new StopSignal())
            .run(
                invocation -> {
                  throw new IllegalStateException("jdbc:x://me:hunter2@db/a?password=hunter2");
                });

    assertThat(exitCode).isEqualTo(ExitCode.FAILED);
    assertThat(err()).contains("@db/a", "test.log").doesNotContain("hunter2", "\tat ");
    assertThat(directory.resolve("logs/test.log"))
        .content()
        .contains("\tat io.tidewater", "@db/a")
        .doesNotContain("hunter2");
  }

  @Test
  void aClosedPipeEndsQuietly() throws IOException {
    Pipe pipe = Pipe.open();
    pipe.source().close();
    try (OutputStream out = Channels.newOutputStream(pipe.sink())) {
      assertThat(execute(out, "--help")).isZero();
    }
    assertThat(err()).isEmpty();
  }

  @Test
  void outputThatCannotBeWrittenIsAFailure() throws IOException {
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();

    assertThat(execute(closed, "--help")).isEqualTo(1);
    assertThat(err()).contains("Could not write the output");
  }

  private int execute(OutputStream out, String... args) {
    return Main.execute(List.of(args), Map.of(), out, err, new StopSignal());
  }

  private String err() {
    return err.toString(StandardCharsets.UTF_8);
  }
}
