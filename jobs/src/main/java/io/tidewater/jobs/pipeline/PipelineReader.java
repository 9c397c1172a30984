package io.tidewater.jobs.pipeline;

import io.tidewater.operators.decode.RowShape;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Puts a pipeline together from its options. */
final class PipelineReader {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-][A-Za-z0-9._-]{0,199}");
  private static final List<Option> JOB_BLOCKS =
      List.of(Option.INGEST, Option.UPSERT, Option.ROLLUP, Option.HISTORY);
  private static final List<String> UNSUPPORTED_JOBS = List.of("rollup", "history");
  private static final long FLINK_LEAST_CHECKPOINT_MILLISECONDS = 10;

  private final Options options;

  private PipelineReader(Options options) {
    this.options = options;
  }

  /** The pipeline, which is only fit for use if no mistake was reported. */
  static Pipeline read(Options options) {
    return new PipelineReader(options).read();
  }

  private Pipeline read() {
    String name = name();
    String jobName = jobName();
    Pipeline.Job job = jobName.equals("upsert") ? Pipeline.Job.UPSERT : Pipeline.Job.INGEST;
    SourceReader kafka = new SourceReader(options);
    Pipeline.Source source = kafka.read();
    RowShape.UnknownFields unknownFields = unknownFields();
    int formatVersion =
        Integer.parseInt(
            options.choice(Option.FORMAT_VERSION, List.of("2", "3"), List.of()).orElse("3"));
    Columns columns = Columns.read(options, unknownFields, formatVersion);
    RowShape rows = new RowsReader(options, columns).read(job, unknownFields);
    // The tables of those jobs have other columns than the file's, so names go unchecked.
    Columns tableColumns = UNSUPPORTED_JOBS.contains(jobName) ? new Columns() : columns;
    Pipeline.Table table = new TableReader(options, tableColumns).read(formatVersion);
    checkLateness();
    adviseOnBuckets(rows, table);
    return new Pipeline(
        name,
        job,
        source,
        rows,
        new Pipeline.EventTime(
            duration(Option.OUT_OF_ORDERNESS, 0),
            duration(Option.IDLE_AFTER, 1),
            duration(Option.MAX_FUTURE, 0)),
        duration(Option.TOMBSTONE_RETENTION, 1),
        kafka.deadLetterTopic(name, source),
        table,
        PassedProperties.catalog(options),
        duration(Option.CHECKPOINT_INTERVAL, FLINK_LEAST_CHECKPOINT_MILLISECONDS),
        PassedProperties.flink(options));
  }

  private String name() {
    Optional<Value> value = options.requireFilled(Option.NAME);
    Optional<String> name = value.flatMap(found -> found.text(Option.NAME.example()));
    if (name.isPresent() && !NAME.matcher(name.get()).matches()) {
      value
          .orElseThrow()
          .rejectText(
              "cannot name a directory and a consumer group",
              "use up to 200 of the letters a-z and A-Z, digits, '_', '-' and '.', with no dot"
                  + " first");
    }
    return name.orElse("");
  }

  private String jobName() {
    Optional<String> job =
        options
            .require(Option.JOB)
            .flatMap(
                stated ->
                    options.choice(Option.JOB, List.of("ingest", "upsert"), UNSUPPORTED_JOBS));
    if (job.isEmpty()) {
      // The block tells what was meant, so that its mistakes are found too.
      return options.stated(Option.UPSERT).isPresent() ? "upsert" : "ingest";
    }
    for (Option block : JOB_BLOCKS) {
      Value value = options.stated(block).orElse(null);
      if (value != null && !block.key().equals(job.get())) {
        value.reject(
            "is the block of another job",
            UNSUPPORTED_JOBS.contains(block.key())
                ? "remove it; that job " + Options.UNSUPPORTED
                : "remove it, or write job: " + block.key());
      }
    }
    return job.get();
  }

  private RowShape.UnknownFields unknownFields() {
    return options
        .choice(Option.UNKNOWN_FIELDS, List.of("keep", "ignore", "reject"), List.of("add"))
        .filter(word -> !word.equals("add"))
        .map(word -> RowShape.UnknownFields.valueOf(word.toUpperCase(Locale.ROOT)))
        .orElse(RowShape.UnknownFields.IGNORE);
  }

  private void checkLateness() {
    options.choice(Option.FOLLOW_CLOCK, List.of("false"), List.of("true"));
    options.choice(Option.LATE_POLICY, List.of("apply"), List.of("hold"));
    options
        .stated(Option.LATE_TOPIC)
        .ifPresent(
            value -> value.reject(Options.UNSUPPORTED, "remove it; late events go into the table"));
  }

  private void adviseOnBuckets(RowShape rows, Pipeline.Table table) {
    boolean bucketed =
        table.partitionBy().stream()
            .anyMatch(
                field ->
                    field.transform().startsWith("bucket") && rows.key().contains(field.column()));
    if (!rows.key().isEmpty() && !bucketed) {
      options
          .implied(Option.PARTITION_BY, "")
          .advise(
              "the table is not partitioned by a bucket of its key, so each writer reads every key"
                  + " when the job is rescaled and after a compaction",
              "for a large table, add \"bucket(16, <key column>)\" to table.partition-by");
    }
  }

  private Duration duration(Option option, long leastMilliseconds) {
    return options
        .get(option)
        .flatMap(value -> Quantities.duration(value, leastMilliseconds))
        .orElse(Duration.ZERO);
  }
}
