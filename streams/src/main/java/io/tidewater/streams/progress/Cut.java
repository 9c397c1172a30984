package io.tidewater.streams.progress;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.progress.Progress;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The checkpoint in which a job with many tables made a commit, as that commit notes it.
 *
 * <p>The digest is of the batch that each of the job's tables had once all commits of the
 * checkpoint were in. So a reader can tell whether some snapshots are exactly those, and need not
 * know which tables were quiet, which commits were lost in a crash, or what was rolled back since.
 *
 * @param at epoch milliseconds, which rise from one checkpoint to the next
 * @param digest empty if the tables of some partition had not all read it equally far
 */
public record Cut(long at, String digest) {
  /** The live job's note. */
  public static final String NOTE = "cut";

  private static final String VERSION = "1";
  private static final int DIGEST_BYTES = 12;

  /** The cut of the last commit that noted one. */
  public static Optional<Cut> in(Progress live) {
    String[] fields = live.notes().getOrDefault(NOTE, "").split(":", -1);
    return fields.length == 3 && fields[0].equals(VERSION)
        ? Optional.of(new Cut(Long.parseLong(fields[1]), fields[2]))
        : Optional.empty();
  }

  /**
   * Takes the live job's newest batch by the name of the table that users read. A batch's number
   * alone would not do, since it is given out again after a crash or a rollback.
   */
  public static String digestOf(Map<String, Progress.LastBatch> batches) {
    String text =
        new TreeMap<>(batches)
            .entrySet().stream()
                .filter(table -> table.getValue().number() > 0)
                .map(table -> table.getKey() + "=" + table.getValue().id())
                .collect(Collectors.joining("\n"));
    try {
      return HexFormat.of()
          .formatHex(
              MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)), 0, DIGEST_BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The note's text. */
  public String text() {
    return VERSION + ":" + at + ":" + digest;
  }
}
