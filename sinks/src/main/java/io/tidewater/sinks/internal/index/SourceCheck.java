package io.tidewater.sinks.internal.index;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.VersionRule;
import io.tidewater.sinks.internal.settings.VersionRule.Effect;
import io.tidewater.sinks.internal.state.Truncation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Puts the versions of a key before a sink's {@link VersionRule}. */
public final class SourceCheck {
  /** An encoded version that is new to the index. */
  @SuppressWarnings("ArrayRecordComponent") // Copying the bytes would slow every row.
  public record Arrival(Effect effect, byte[] version) {}

  /** Where the check is made. */
  public enum Stage {
    WRITER(""),
    COMMITTER(
        " Flink's state may hold that change; if the job stops at it again, start without Flink state (--from-table).");

    private final String advice;

    Stage(String advice) {
      this.advice = advice;
    }
  }

  private record Met(Arrival arrival, boolean isNew) {}

  /** Of equal versions a delete wins. */
  private static final Comparator<Met> ORDER =
      Comparator.comparing((Met met) -> met.arrival.version, Arrays::compareUnsigned)
          .thenComparing(met -> met.arrival.effect);

  private final VersionRule rule;
  private final VersionDecoder decoder;
  private final Stage stage;
  private final boolean[] namesSource;

  /** For a layout that has a rule. */
  public SourceCheck(SinkLayout layout, Stage stage) {
    this.rule = Objects.requireNonNull(layout.guard()).rule();
    this.decoder = new VersionDecoder(layout);
    this.stage = stage;
    this.namesSource = decoder.maskOf(rule.sourceNames());
  }

  /**
   * Lines the arrivals up with what is known of their key, in whatever order they came.
   *
   * @throws ConflictException if the rule objects
   */
  public void admit(byte[] key, List<Arrival> arrivals, KeyIndex index, Truncation truncation) {
    List<Met> all = new ArrayList<>(arrivals.size() + 3);
    arrivals.forEach(arrival -> all.add(new Met(arrival, true)));
    KeyIndex.Place row = index.liveRow(key);
    if (row != null) {
      all.add(new Met(new Arrival(Effect.ROW, row.version()), false));
    }
    byte[] tombstone = index.deletedAt(key);
    if (tombstone != null) {
      all.add(new Met(new Arrival(Effect.DELETE, tombstone), false));
    }
    if (arrivals.stream().anyMatch(arrival -> truncation.removes(arrival.version))) {
      all.add(new Met(arrivalOf(truncation), false));
    }
    all.sort(ORDER);
    for (int i = 1; i < all.size(); i++) {
      if (all.get(i - 1).isNew || all.get(i).isNew) {
        admit(all.get(i - 1).arrival, all.get(i).arrival);
      }
    }
  }

  /** The same for a row that the truncation is about to remove. */
  public void admitRemoval(byte[] row, Truncation truncation) {
    admit(new Arrival(Effect.ROW, row), arrivalOf(truncation));
  }

  private void admit(Arrival lower, Arrival higher) {
    if (decoder.agree(lower.version, higher.version, namesSource)) {
      return;
    }
    Optional<String> objection =
        rule.objection(
            new VersionRule.Version(lower.effect, decoder.decode(lower.version)),
            new VersionRule.Version(higher.effect, decoder.decode(higher.version)));
    if (objection.isPresent()) {
      throw ConflictException.of(objection.get() + stage.advice);
    }
  }

  private static Arrival arrivalOf(Truncation truncation) {
    return new Arrival(Effect.TRUNCATE, HexFormat.of().parseHex(truncation.version()));
  }
}
