package io.tidewater.sinks.internal.files;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Names a writer attempt's files: {@code tw1-<job>-<attempt>-<part>-<count>-<share>.parquet}. A
 * name holds none of the user's data, and tells others whether they need to open the file.
 */
public final class FileNames {
  private static final Pattern NAME =
      Pattern.compile("tw1-[a-z0-9]+-([a-z0-9]+)-\\d+-\\d+-([a-z0-9]+)_(\\d{1,9})\\.parquet");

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

  /** Null if no sink wrote the file. */
  public static @Nullable Origin originOf(String location) {
    Matcher name = NAME.matcher(location).region(location.lastIndexOf('/') + 1, location.length());
    return name.matches()
        ? new Origin(name.group(1), name.group(2), Integer.parseInt(name.group(3)))
        : null;
  }
}
