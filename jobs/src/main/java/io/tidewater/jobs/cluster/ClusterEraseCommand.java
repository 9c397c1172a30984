package io.tidewater.jobs.cluster;

import static java.util.stream.Collectors.joining;

import io.tidewater.jobs.erase.Erase;
import io.tidewater.jobs.erase.EraseOptions;
import io.tidewater.jobs.erase.ErasureReceipt;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.operators.format.internal.rules.Tokens;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/**
 * Works in this process, since Flink would store the subjects with a job and show them in its UI.
 */
@Command(name = "erase", description = "Erases subjects for good, and prints a receipt.")
final class ClusterEraseCommand extends IdempotentCommand<ClusterDefinition> {
  @Mixin private EraseOptions options;
  private @Nullable List<String> subjects;

  @Override
  JobRole role() {
    return JobRole.ERASE;
  }

  @Override
  Path file() {
    return options.file();
  }

  @Override
  boolean isDryRun() {
    return options.isDryRun();
  }

  @Override
  String arguments(PipelineSettings pipeline) {
    return tokenOf(options.column(), subjects(), pipeline.secret());
  }

  /** Keyed, so that nobody can test a guess at a subject against the table. */
  static String tokenOf(String column, List<String> subjects, String secret) {
    if (secret.isEmpty()) {
      // The erasure itself refuses to run.
      return "";
    }
    Tokens tokens = new Tokens(secret);
    return tokens.of(
        subjects.stream()
            .map(tokens::of)
            .sorted()
            .distinct()
            .collect(joining(",", "", "," + column)));
  }

  /** Standard input can be read only once. */
  private List<String> subjects() {
    if (subjects == null) {
      subjects = options.subjects(System.in);
    }
    return subjects;
  }

  @Override
  ClusterDefinition choose(ClusterDefinition whole) throws IOException, InterruptedException {
    return options.withTable(table -> whole.narrowedBy(table, TableLookup.Reach.CATALOG));
  }

  private Erase prepare(ClusterDefinition open, Path scratch) throws InterruptedException {
    if (open instanceof ClusterTables tables) {
      return Erase.inAllTables(
          tables.set(), tables.catalog(), options.column(), subjects(), scratch);
    }
    ClusterPipeline one = (ClusterPipeline) open;
    one.requireTableToFit();
    return Erase.inOneTable(one.pipeline(), one.catalog(), options.column(), subjects(), scratch);
  }

  @Override
  void work(ClusterEnvironment cluster, ClusterDefinition open, Path scratch) throws Exception {
    Erase erase = prepare(open, scratch);
    if (isDryRun()) {
      cluster.result(erase.dryRun(new Unknown(cluster)).toJson());
      return;
    }
    ErasureReceipt receipt = erase.run(new Unknown(cluster));
    cluster.result(receipt.toJson());
    receipt.action().ifPresent(cluster::note);
    if (!receipt.traces().isEmpty()) {
      throw new RefusedException(
          "The erasure could not be verified. Resolve the traces that the receipt lists, and erase again.");
    }
  }

  /** This process cannot tell which jobs are running, and cannot delete their checkpoints. */
  private record Unknown(ClusterEnvironment cluster) implements Erase.Host {
    @Override
    public boolean mayBeRunning(String job) {
      return true;
    }

    @Override
    public boolean dropCheckpoints() {
      return false;
    }

    @Override
    public boolean mayViewBeRunning(String pipeline) {
      return true;
    }

    @Override
    public boolean dropViewCheckpoints(String pipeline) {
      return false;
    }

    @Override
    public void note(String line) {
      cluster.note(line);
    }
  }
}
