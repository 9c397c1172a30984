package io.tidewater.jobs.backfill;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.progress.BackfilledTimes;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.rollup.Span;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.side.SideTopicWriter;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.TopicOffsets;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.internal.flow.ProgressRecorder;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes one source's records into the table of decoded rows, from where its progress stands. */
final class BackfillLoad implements BackfillSource.Visitor, AutoCloseable {
  /** A source of which this many records fail first is the wrong one. */
  private static final int MAX_DEAD_AT_START = 1000;

  private static final int RECORDS_IN_REPORT = 10_000;
  private static final Duration LEAST_BETWEEN_COMMITS = Duration.ofSeconds(5);

  /** Below every epoch of Kafka's, so that a backfilled row loses each tie with a live one. */
  private static final int FIRST_EPOCH = -1_000_000_000;

  private final PreparedTables tables;
  private final BackfillDecoder decoder;
  private final DirectSink sink;
  private final String topic;
  private final TopicOffsets start;
  private final long resumeAt;
  private final int epoch;
  private final @Nullable LoadedSamples samples;
  private final Consumer<String> notes;
  private final ProgressRecorder recorder = ProgressRecorder.repair();
  private final List<SideRecord> deadAtStart = new ArrayList<>();
  private final SideTopic deadLetters;
  private final SideTopicWriter letters;
  private @Nullable Span times;
  private boolean hasDecodedOne;
  private long offset;
  private long reported;
  private long committedAt = System.nanoTime();

  /** The times are those of earlier loads that still await their windows. */
  BackfillLoad(
      PreparedTables tables,
      SideTopic deadLetters,
      BackfillDecoder decoder,
      DirectSink sink,
      String sourceId,
      @Nullable Span times,
      Consumer<String> notes) {
    this.tables = tables;
    this.decoder = decoder;
    this.sink = sink;
    this.topic = ProgressKeys.BACKFILL_TOPIC_PREFIX + sourceId;
    this.times = times;
    this.notes = notes;
    // A changed pipeline file may decode records differently, so start over.
    String pass = sourceId + "." + tables.formats().fingerprint();
    TopicPosition last = sink.progress().topics().get(ProgressKeys.BACKFILL);
    this.start =
        last != null && last.id().equals(pass)
            ? new TopicOffsets(pass, last.epoch(), last.offsets())
            : new TopicOffsets(pass, last == null ? 0 : last.epoch() + 1, Map.of(0, 0L));
    this.resumeAt = start.offsets().getOrDefault(0, 0L);
    boolean isKeyed = !tables.pipeline().target().rows().key().isEmpty();
    // A later load wins ties with an earlier one. Without a key, the epoch is part of what a row is
    // known by.
    this.epoch = FIRST_EPOCH + (isKeyed ? start.epoch() : 0);
    this.samples = isKeyed ? null : new LoadedSamples(sink.progress(), sourceId);
    this.reported = resumeAt;
    this.hasDecodedOne = resumeAt > 0;
    this.deadLetters = deadLetters;
    this.letters = deadLetters.newWriter();
  }

  /** The records that an earlier call has loaded. */
  long skipped() {
    return resumeAt;
  }

  /**
   * Whether the source seems to have records that another has brought, and that would be doubled.
   */
  boolean wouldRepeat(BackfillSource source) throws IOException {
    return samples != null && samples.areRepeatedIn(source);
  }

  @Override
  public void visit(BackfillSource.Entry entry) throws IOException {
    if (offset++ < resumeAt) {
      return;
    }
    BackfillDecoder.Result result =
        decoder.decode(
            new KafkaRecord(
                topic,
                0,
                offset - 1,
                epoch,
                entry.sentAt(),
                entry.key(),
                entry.value(),
                null,
                entry.headers()),
            entry.committedAt());
    if (samples != null && !result.decoded().rows().isEmpty()) {
      samples.add(entry);
    }
    recorder.pass(readingOf(result.record(), result.decoded()), sink::write);
    if (offset - reported >= RECORDS_IN_REPORT) {
      report();
      Duration interval =
          Collections.max(List.of(LEAST_BETWEEN_COMMITS, tables.pipeline().checkpointInterval()));
      if (hasDecodedOne && System.nanoTime() - committedAt > interval.toNanos()) {
        commit();
        notes.accept(String.format(Locale.ROOT, "%,d records so far.", offset));
      }
    }
  }

  /** Commits the rest. */
  void finish() throws IOException {
    if (!deadAtStart.isEmpty()) {
      throw nothingFits();
    }
    if (offset > resumeAt) {
      report();
    }
    commit();
  }

  @Override
  public void close() {
    letters.close();
  }

  private Reading readingOf(KafkaRecord record, Decoded decoded) throws IOException {
    if (decoded instanceof Decoded.Stop stop) {
      throw new TableConflictException(stop.reason());
    }
    Reading reading;
    try {
      reading = Reading.of(decoded, record, SideRecord.NOT_JUDGED);
    } catch (UnavailableException e) {
      throw new IOException(e.getMessage());
    }
    if (reading instanceof Reading.Dead dead) {
      SideRecord letter = dead.record();
      if (hasDecodedOne) {
        letters.write(letter);
      } else if (deadAtStart.add(letter) && deadAtStart.size() == MAX_DEAD_AT_START) {
        throw nothingFits();
      }
      return reading;
    }
    hasDecodedOne = true;
    for (SideRecord letter : deadAtStart) {
      letters.write(letter);
    }
    deadAtStart.clear();
    decoded.rows().forEach(row -> noteTime(row.eventTime()));
    return reading;
  }

  private void noteTime(long millis) {
    if (tables.pipeline().target().isAggregated() && millis != Decoded.NO_EVENT_TIME) {
      Span event = new Span(millis * 1000, (millis + 1) * 1000);
      times =
          times == null
              ? event
              : new Span(
                  Math.min(times.start(), event.start()), Math.max(times.end(), event.end()));
    }
  }

  private void report() {
    recorder.pass(
        new Reading.Report(
            Map.of(ProgressKeys.BACKFILL, start),
            ProgressKeys.BACKFILL,
            0,
            reported,
            reported,
            offset),
        sink::write);
    reported = offset;
    if (samples != null) {
      sink.write(new Change.Read(Advance.ofNotes(Map.of(ProgressKeys.SAMPLES, samples.toNote()))));
    }
    if (times != null) {
      sink.write(
          new Change.Read(
              Advance.ofNotes(Map.of(ProgressKeys.LOADED, BackfilledTimes.noteOf(times)))));
    }
  }

  private void commit() throws IOException {
    Map<Integer, Long> ends = letters.flush();
    if (!ends.isEmpty()) {
      recorder.pass(new Reading.SideEnds(deadLetters.name(), deadLetters.id(), ends), sink::write);
    }
    sink.commit();
    committedAt = System.nanoTime();
  }

  private InputException nothingFits() {
    return new InputException(
        "Nothing was loaded: none of the first %d records fits the pipeline. The first fails because %s."
            .formatted(deadAtStart.size(), deadAtStart.get(0).reason()));
  }
}
