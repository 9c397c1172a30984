package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The values of {@code job}, each with the block of options that belongs to it. */
enum JobBlock {
  INGEST(Option.INGEST),
  UPSERT(Option.UPSERT),
  ROLLUP(Option.ROLLUP),
  HISTORY(Option.HISTORY);

  private final Option block;

  JobBlock(Option block) {
    this.block = block;
  }

  /** The file's job. Reports the blocks of other jobs as mistakes. */
  static JobBlock read(Options options) {
    Optional<String> word = wordIn(options);
    if (word.equals(Optional.of(Option.VIEW.key()))) {
      options
          .require(Option.JOB)
          .orElseThrow()
          .reject("is view, which cannot be one of many tables", "give the view a file of its own");
    } else {
      options
          .stated(Option.VIEW)
          .ifPresent(
              view -> view.reject("is the block of another job", "remove it, or write job: view"));
    }
    Optional<JobBlock> job =
        Stream.of(values()).filter(each -> word.equals(Optional.of(each.block.key()))).findFirst();
    if (job.isEmpty()) {
      // The block tells what was meant, so that its mistakes are found too.
      return Stream.of(values())
          .filter(each -> each != INGEST && options.stated(each.block).isPresent())
          .findFirst()
          .orElse(INGEST);
    }
    for (JobBlock other : values()) {
      Value value = options.stated(other.block).orElse(null);
      if (value != null && other != job.get()) {
        value.reject(
            "is the block of another job", "remove it, or write job: " + other.block.key());
      }
    }
    return job.get();
  }

  /** The value of {@code job}, which may also be {@code view}. */
  static Optional<String> wordIn(Options options) {
    List<String> words =
        Stream.concat(Stream.of(values()).map(each -> each.block), Stream.of(Option.VIEW))
            .map(Option::key)
            .toList();
    return options.require(Option.JOB).flatMap(stated -> options.choice(Option.JOB, words));
  }

  /** Whether a record is a version of a key, and may delete it. */
  boolean changesKeys() {
    return switch (this) {
      case UPSERT, HISTORY -> true;
      case INGEST, ROLLUP -> false;
    };
  }

  /** Whether each of those versions is a row of its own. */
  boolean keepsEveryChange() {
    return switch (this) {
      case HISTORY -> true;
      case INGEST, UPSERT, ROLLUP -> false;
    };
  }
}
