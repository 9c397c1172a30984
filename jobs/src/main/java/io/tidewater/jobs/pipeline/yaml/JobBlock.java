package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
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
    Optional<JobBlock> job =
        options.require(Option.JOB).flatMap(stated -> options.choice(Option.JOB, JobBlock.class));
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
