package io.tidewater.sinks.internal.files;

import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.progress.Progress;
import java.time.Duration;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Names a writer attempt's files: {@code tw1-<job>-<attempt>-<part>-<count>-<share>.parquet}. A
 * name holds none of the user's data, and tells others whether they need to open the file.
 */
public final class FileNames {
  private static final String COPY = "twc1-";
  private static final String OF_EDITS = "-e.parquet";
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(15);
  private static final Pattern NAME =
      Pattern.compile(
          "tw1-([a-z0-9]+)-([a-z0-9]+)-(\\d{1,18})-\\d+-([a-z0-9]+)_(\\d{1,9})\\.parquet");

  /**
   * Who wrote a file.
   *
   * @param scheme stands for the way in which keys were divided between writers
   * @param share the writer's share of the keys under that scheme
   */
  public record Origin(String attempt, String scheme, int share) {}

  private final String job;
  private final Origin origin;
  private long count;

  public FileNames(String job, Origin origin) {
    this.job = job;
    this.origin = origin;
  }

  public String attempt() {
    return origin.attempt();
  }

  String next(long part) {
    return String.join(
            "-",
            "tw1",
            job,
            origin.attempt(),
            Long.toString(part),
            Long.toString(++count),
            origin.scheme())
        + "_"
        + origin.share()
        + ".parquet";
  }

  /** A name for a file that holds rows copied from others. */
  public static String ofCopy() {
    return COPY + RandomIds.timed() + ".parquet";
  }

  /** The same, if those are of a table with {@code _versions} and {@link #mayHoldEdits}. */
  public static String ofCopyOfEdits() {
    return COPY + RandomIds.timed() + OF_EDITS;
  }

  /** Whether another engine wrote the file, or one that it was copied from. */
  public static boolean mayHoldEdits(String location) {
    return isCopy(location) ? location.endsWith(OF_EDITS) : originOf(location) == null;
  }

  public static boolean isCopy(String location) {
    return nameOf(location).startsWith(COPY);
  }

  /** Null if no sink wrote the file. */
  public static @Nullable Origin originOf(String location) {
    Matcher name = NAME.matcher(nameOf(location));
    return name.matches()
        ? new Origin(name.group(2), name.group(4), Integer.parseInt(name.group(5)))
        : null;
  }

  /** The job that wrote the file; null if no sink did. */
  public static @Nullable String jobOf(String location) {
    Matcher name = NAME.matcher(nameOf(location));
    return name.matches() ? name.group(1) : null;
  }

  /** Whether a sink wrote the file, and a checkpoint, however old, may yet commit it. */
  public static boolean mayBeCommitted(String location, Function<String, Progress> progressOfJob) {
    return mayBeCommitted(location, progressOfJob, CLOCK_SKEW);
  }

  /** The same, if the writers' clocks differ by no more than this. */
  public static boolean mayBeCommitted(
      String location, Function<String, Progress> progressOfJob, Duration skew) {
    Matcher name = NAME.matcher(nameOf(location));
    if (!name.matches()) {
      return false;
    }
    Progress.LastBatch batch = progressOfJob.apply(name.group(1)).batch();
    Long committed = batch.writers().get(name.group(2));
    // A batch names every writer of its run that has begun, since each hands over a part at its
    // first barrier. So one that began before the last batch, and is not named, is over.
    return committed != null
        ? Long.parseLong(name.group(3)) > committed
        : RandomIds.timeOf(name.group(2)) > batch.cutAt() - skew.toMillis();
  }

  /** The last part of a location, which is the same however the rest is spelt. */
  public static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }
}
