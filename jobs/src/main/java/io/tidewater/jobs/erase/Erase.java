package io.tidewater.jobs.erase;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.upkeep.Erasure;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;

/**
 * Erases subjects from a pipeline's tables and side topics, while its jobs may be running. The
 * tables need no Kafka. After a crash, the same call finishes the work.
 */
public final class Erase {
  /** The most values that one call takes. */
  public static final int MAX_SUBJECTS = 100_000;

  private static final Duration LEAST_MARGIN = Duration.ofSeconds(10);
  private static final Duration CUT_DELAY = Duration.ofSeconds(5);
  private static final Duration POLL = Duration.ofMillis(250);

  /**
   * What the caller knows about the pipeline's jobs: {@code live}, {@code repair} and {@code
   * replay}.
   */
  public interface Host extends SideTopicErasure.Brokers {
    /** False only if that job is certainly not running now. */
    boolean mayBeRunning(String job);

    /** Makes the next run resume from the table, and says whether that is certain. */
    boolean dropCheckpoints() throws IOException;

    /** False only if the job of the view with this pipeline is certainly not running now. */
    boolean mayViewBeRunning(String pipeline);

    /**
     * Deletes that view's checkpoints if it is stopped and has any here, and says whether it did.
     */
    boolean dropViewCheckpoints(String pipeline) throws IOException;

    /** Tells the user how it is going. */
    void note(String line);
  }

  private final ErasureScope scope;
  private final Catalog catalog;
  private final SubjectValues subjects;
  private final Path scratch;

  private Erase(ErasureScope scope, Catalog catalog, SubjectValues subjects, Path scratch) {
    this.catalog = catalog;
    this.scope = scope;
    this.subjects = subjects;
    this.scratch = scratch;
  }

  /**
   * For a pipeline with one table, or one table of many. It checks the request, and changes
   * nothing.
   *
   * @param pipeline with its columns
   * @param values as {@code scan} prints them, but in clear for a tokenised column
   * @param scratch a directory for this pipeline's erasures alone, the same for a repeated call
   * @throws InputException if the secret, the table or the column is missing, or a value does not
   *     fit
   */
  public static Erase inOneTable(
      Pipeline pipeline, Catalog catalog, String column, List<String> values, Path scratch) {
    requireSecret(pipeline);
    var subjects = new SubjectValues(values);
    return new Erase(
        new OneTarget(
            new TargetErasure(
                pipeline, catalog, column, subjects, TargetErasure.Misfits.REFUSED, scratch)),
        catalog,
        subjects,
        scratch);
  }

  /** The same for every table that has the column, and for any that gets it later. */
  public static Erase inAllTables(
      TableSet set, Catalog catalog, String column, List<String> values, Path scratch)
      throws InterruptedException {
    requireSecret(set.common());
    var subjects = new SubjectValues(values);
    return new Erase(
        new AllTargets(set, catalog, column, subjects, scratch), catalog, subjects, scratch);
  }

  /** Searches the tables and side topics. It bans nothing, and changes nothing. */
  public ErasureDryRun dryRun(Host host) throws IOException, InterruptedException {
    try {
      Map<String, Erasure.Preview> tables = new LinkedHashMap<>();
      scope.targets().forEach(target -> tables.putAll(target.preview()));
      return new ErasureDryRun(
          scope.settings().name(),
          scope.targets().get(0).column.name(),
          scope.targets().stream().flatMap(target -> target.hashes().stream()).toList(),
          subjects.count(),
          tables,
          scope.passedOver(),
          new ViewErasure(catalog, List.copyOf(tables.keySet()), scratch).views(),
          sideTopics().count(host));
    } catch (TableConflictException e) {
      throw e;
    } catch (RuntimeException e) {
      throw subjects.keptOutOf(e);
    }
  }

  /** Bans the subjects, waits for the jobs to know of it, removes the subjects, and proves it. */
  public ErasureReceipt run(Host host) throws IOException, InterruptedException {
    try {
      return erase(host);
    } catch (TableConflictException e) {
      throw e;
    } catch (RuntimeException e) {
      throw subjects.keptOutOf(e);
    }
  }

  private ErasureReceipt erase(Host host) throws IOException, InterruptedException {
    Instant started = Instant.now();
    scope.banForLater();
    scope.targets().forEach(TargetErasure::ban);
    Instant banned = Instant.now();
    // A writer opens its next files before the batch of its last ones is cut.
    Instant known =
        banned.plus(Collections.min(List.of(scope.settings().checkpointInterval(), CUT_DELAY)));
    awaitJobs(known, host);

    // A call that crashed may have deleted a pending file, which this one cannot count again.
    Path unfinished = Files.createDirectories(scratch).resolve("unfinished");
    boolean isRepeat = Files.exists(unfinished);
    Files.write(unfinished, new byte[0]);
    host.note("Removing the subjects, and decoding what is left.");
    List<ErasureReceipt.OfTable> tables = new ArrayList<>();
    for (TargetErasure target : scope.targets()) {
      tables.addAll(target.remove());
    }
    ErasureReceipt.Checkpoints checkpoints = ErasureReceipt.Checkpoints.KEPT;
    // A job with many tables restores nothing, and reads a table again that has lost such a file.
    boolean hasState = scope.targets().get(0).pipeline.siblings() == null;
    if (hasState
        && (isRepeat
            || tables.stream().anyMatch(table -> table.removed().pendingFilesDeleted() > 0))) {
      if (host.dropCheckpoints()) {
        checkpoints = ErasureReceipt.Checkpoints.DROPPED;
      } else if (!hasReached(ProgressKeys.LIVE, known) || !awaited(known, host).isEmpty()) {
        checkpoints = ErasureReceipt.Checkpoints.UNUSABLE;
      }
    }
    Files.delete(unfinished);
    SideTopicErasure.Outcome sides = sideTopics().remove(host);
    List<String> erased = tables.stream().map(ErasureReceipt.OfTable::name).toList();
    ViewErasure.Outcome views = new ViewErasure(catalog, erased, scratch).purge(host);
    return new ErasureReceipt(
        scope,
        scope.targets().get(0).hashes().subList(0, subjects.count()),
        new ErasureReceipt.Times(started, banned, Instant.now()),
        tables,
        views,
        sides,
        checkpoints);
  }

  private SideTopicErasure sideTopics() {
    return new SideTopicErasure(scope.settings(), scope.sideShares(), subjects.unusual());
  }

  /** An idle job commits nothing, so the wait also ends when a busy one would have. */
  private void awaitJobs(Instant known, Host host) throws InterruptedException {
    Duration interval = scope.settings().checkpointInterval();
    Duration patience =
        interval.plus(Collections.max(List.of(LEAST_MARGIN, interval.dividedBy(2))));
    long start = System.nanoTime();
    List<String> jobs = awaited(known, host);
    if (!jobs.isEmpty()) {
      host.note(
          "The subjects are banned. Waiting up to %d s for a commit by each job that may be running: %s."
              .formatted(patience.toSeconds(), String.join(", ", jobs)));
    }
    while (!jobs.isEmpty() && Duration.ofNanos(System.nanoTime() - start).compareTo(patience) < 0) {
      Thread.sleep(Math.max(POLL.toMillis(), interval.toMillis() / 30));
      jobs = awaited(known, host);
    }
  }

  private List<String> awaited(Instant known, Host host) {
    return TargetErasure.JOBS.stream()
        .filter(job -> host.mayBeRunning(job) && !hasReached(job, known))
        .toList();
  }

  private boolean hasReached(String job, Instant known) {
    return scope.targets().stream().allMatch(target -> target.hasReached(job, known));
  }

  private static void requireSecret(PipelineSettings pipeline) {
    if (pipeline.connections().secret().isEmpty()) {
      throw new InputException(
          "erase needs a secret for its hashes: set the environment variable TIDEWATER_SECRET, here and for the pipeline's jobs.");
    }
  }
}
