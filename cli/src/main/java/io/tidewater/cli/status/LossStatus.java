package io.tidewater.cli.status;

import static io.tidewater.cli.status.StatusText.line;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.status.Losses;
import io.tidewater.sinks.progress.OffsetRange;
import java.util.ArrayList;
import java.util.List;

/** What the table lacks for good, for people and for programs. */
public final class LossStatus {
  private static final int MAX_NAMED = 5;

  private LossStatus() {}

  /** Sentences that name losses which are not accepted, and the remedy. */
  public static String problem(Losses losses) {
    return "The table lacks records: %s. Send them again if you can, or `restate` a rollup's windows. Then `tidewater status PIPELINE --accept-losses` lets `wait` pass."
        .formatted(summary(losses));
  }

  /** The first few, as part of a sentence. */
  public static String summary(Losses losses) {
    List<String> all = losses.all();
    return all.size() <= MAX_NAMED
        ? String.join("; ", all)
        : "%s; and %d more"
            .formatted(String.join("; ", all.subList(0, MAX_NAMED)), all.size() - MAX_NAMED);
  }

  static List<String> lines(Losses losses) {
    List<String> lines = new ArrayList<>();
    for (OffsetRange gap : losses.gaps()) {
      lines.add(
          line(
              "Skipped",
              "%s-%d, offsets %d to %d"
                  .formatted(gap.topic(), gap.partition(), gap.from(), gap.to() - 1)));
    }
    if (!losses.all().isEmpty()) {
      lines.add(
          line("Lost", losses.areAccepted() ? "Accepted: " + summary(losses) : problem(losses)));
    }
    return lines;
  }

  static void put(Losses losses, ObjectNode json) {
    if (!losses.all().isEmpty()) {
      losses.all().forEach(json.putArray("losses")::add);
      json.put("losses_accepted", losses.areAccepted());
    }
  }
}
