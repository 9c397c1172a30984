package io.tidewater.operators.internal.routing;

import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.source.SourceSettings;
import io.tidewater.operators.source.Start;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One table's share of the source. It has its own offsets, watermark and decoder, as the source of
 * a job with one table has.
 *
 * @param name the table's; for a scout, any that no table has
 * @param matches a record in which one of these fields has another text is passed over, and not
 *     decoded. A record without a value, or one that cannot be read, is left to the decoder
 * @param scouting present if the route fills no table, but looks for the texts that name new ones
 * @param scout the name of the route that found this one. This never reads past it, so the table's
 *     offsets also show how far all texts have been found
 * @param destination what the operator after the source is to do with the readings
 */
public record Route(
    String name,
    SourceSettings settings,
    List<FieldMatch> matches,
    @Nullable Scouting scouting,
    @Nullable String scout,
    Serializable destination)
    implements Serializable {

  /**
   * How a field's text names tables.
   *
   * @param known the texts that have a table already
   */
  public record Scouting(RecordField field, Set<String> known, TextCheck check)
      implements Serializable {}

  /** Tells the texts that cannot name a table. */
  public interface TextCheck extends Serializable {
    /** The reason for the record's dead letter, if any. The text is null if the field is absent. */
    Optional<String> objectionTo(@Nullable String text);
  }

  /**
   * The same route, but a table with no progress begins at the oldest record, and not at the end.
   */
  public Route missingNothing() {
    return settings.continuity().start() instanceof Start.Latest
        ? startingAt(new Start.Earliest())
        : this;
  }

  /** The same route, but a table with no progress begins here. */
  public Route startingAt(Start start) {
    SourceSettings.Continuity old = settings.continuity();
    var continuity =
        new SourceSettings.Continuity(
            old.resume(), start, old.orderedByOffset(), old.skipsMissing());
    return new Route(
        name, settings.with(settings.topics(), continuity), matches, scouting, scout, destination);
  }

  /** The same route, for other topics. */
  public Route reading(List<String> topics) {
    return new Route(
        name, settings.with(topics, settings.continuity()), matches, scouting, scout, destination);
  }
}
