package io.tidewater.jobs.many.status;

import io.tidewater.jobs.health.HealthCheck;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.many.TableStop;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Why a job does not write one table of many.
 *
 * @param since null if the job has left no note, and this is what it meets when it comes to the
 *     table
 * @param isRetried whether the job tries again by itself
 */
public record Stoppage(JobRole job, @Nullable Instant since, boolean isRetried, String reason) {
  /** Those that the table's properties record. */
  static List<Stoppage> notedIn(Table table) {
    return Stream.of(JobRole.LIVE, JobRole.REPAIR, JobRole.REPLAY)
        .flatMap(
            job ->
                TableStop.in(table, job.label())
                    .map(stop -> new Stoppage(job, stop.at(), stop.isRetried(), stop.reason()))
                    .stream())
        .toList();
  }

  static Stoppage foreseen(RuntimeException refusal) {
    return new Stoppage(
        JobRole.LIVE, null, false, UrlSecrets.hide(String.valueOf(refusal.getMessage())));
  }

  /** The job's name in its progress and in the status. */
  public String jobName() {
    return job.label();
  }

  /** As sentences for people. */
  public HealthCheck.Warning warning() {
    String command = "`tidewater %s`".formatted(job == JobRole.LIVE ? "run" : jobName());
    return new HealthCheck.Warning(
        since == null
            ? "The %s job cannot write it. %s".formatted(jobName(), reason)
            : "The %s job stopped writing it at %s. %s"
                .formatted(jobName(), since.truncatedTo(ChronoUnit.SECONDS), reason),
        isRetried
            ? "Fix the cause. While %s is running, it tries again by itself, and the table catches up."
                .formatted(command)
            : "Fix the cause, and restart %s. The table then catches up.".formatted(command));
  }
}
