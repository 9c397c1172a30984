package io.tidewater.cli.sample;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.topic.ChangeOrigin;
import io.tidewater.cli.topic.InputRecord;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.many.TableSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells which topic each record of a sample is from, for a pipeline with many tables. */
public final class SampleTopics {
  private final TableSet set;
  private final @Nullable String given;
  private final Set<Pipeline.Format> formats;
  private @Nullable String last;

  /** Takes the topic of all records, if the user gave one. */
  public SampleTopics(TableSet set, @Nullable String given) {
    if (given != null && !set.reads(given)) {
      throw CommandException.badUsage(
          "--topic %s is not one of the source's topics, or no entry takes it.".formatted(given));
    }
    this.set = set;
    this.given = given;
    this.formats =
        given != null
            ? set.formatsOf(given)
            : set.entries().stream()
                .map(entry -> entry.source().format())
                .collect(Collectors.toSet());
    this.last = set.listedTopics().stream().findFirst().orElse(null);
  }

  /** The formats in which the sample may be read. */
  public Set<Pipeline.Format> formats() {
    return formats;
  }

  /** A record that does not say is from the topic of the one before it, as a tombstone is. */
  Optional<String> of(InputRecord message) {
    String named = given != null ? given : message.topic();
    boolean mayBeChange = formats.contains(Pipeline.Format.DEBEZIUM_JSON);
    if (named == null && mayBeChange) {
      // A connector may send its changes elsewhere, which a list of topics would show.
      named =
          ChangeOrigin.of(message)
              .map(ChangeOrigin::topic)
              .filter(topic -> set.listedTopics().isEmpty() || set.reads(topic))
              .orElse(null);
    }
    last = named == null ? last : named;
    if (!mayBeChange) {
      requireAny();
    }
    return Optional.ofNullable(last);
  }

  /** The record's topic, for a command that cannot skip a record without one. */
  public String require(InputRecord message) {
    return of(message).orElseThrow(SampleTopics::unknownTopic);
  }

  void requireAny() {
    if (last == null) {
      throw unknownTopic();
    }
  }

  private static CommandException unknownTopic() {
    return CommandException.badUsage(
        "The pipeline has a topic pattern, so say with --topic which topic the records belong to, or use --envelope with a \"topic\" on each line.");
  }
}
