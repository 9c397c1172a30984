package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.ProtobufSettings;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Problem;
import io.tidewater.jobs.pipeline.yaml.values.Problems;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A view's pipeline file that was read and found free of mistakes, with its query unchecked. */
public final class ViewFile {
  private static final Set<Option> TOP_LEVEL =
      EnumSet.of(
          Option.NAME,
          Option.JOB,
          Option.VIEW,
          Option.PUBLISH,
          Option.TABLE,
          Option.CATALOG,
          Option.MAINTENANCE,
          Option.CHECKPOINT_INTERVAL,
          Option.FLINK);
  private static final List<Option> CHECKS_OF_RECORDS =
      List.of(Option.PUBLISH_DEAD_SHARE, Option.ROW_COUNT, Option.FRESHNESS);
  private static final Pattern OPENS_LITERAL_BLOCK =
      Pattern.compile("[^#]*?:\\s+(&\\S+\\s+)?\\|[-+\\d]*\\s*(#.*)?");

  private final PipelineText text;
  private final ViewPipeline pipeline;
  private final List<Problem> advice;

  /**
   * Checks the text of a file. The catalog is not contacted.
   *
   * @throws InvalidPipelineException with every mistake in it
   */
  public ViewFile(PipelineText text) {
    Problems problems = new Problems(text.name(), "");
    this.text = text;
    this.pipeline = read(Columns.unknown(), problems);
    this.advice = problems.advice();
  }

  /** Whether the file says {@code job: view}, or has a view's block and names no other job. */
  public static boolean isView(Options options) {
    String job =
        options
            .stated(Option.JOB)
            .map(value -> value.content() instanceof Value.Text scalar ? scalar.text() : "")
            .orElse("");
    return job.equalsIgnoreCase(Option.VIEW.key())
        || (options.stated(Option.VIEW).isPresent()
            && Stream.of(JobBlock.values()).noneMatch(other -> other.name().equalsIgnoreCase(job)));
  }

  /** What the file describes. */
  public ViewPipeline pipeline() {
    return pipeline;
  }

  /** Hints that do not keep the pipeline from running, in line order. */
  public List<Problem> advice() {
    return advice;
  }

  /**
   * Checks the options that name columns against those of the query's result.
   *
   * @param names of all its columns, including any that has no {@link Column}
   * @throws InvalidPipelineException with every option that does not fit
   */
  public void requireToFit(List<Column> result, Set<String> names) {
    var unused = read(Columns.ofOutput(Option.VIEW, result, names), new Problems(text.name(), ""));
  }

  /**
   * The exception for a mistake that was found later.
   *
   * @param line within the option's text, from 1; or 0. Only after {@code |} are those the file's
   */
  public InvalidPipelineException mistakeIn(
      Option option, int line, String cause, String suggestion) {
    Problems problems = new Problems(text.name(), "");
    int start = new Options(text.parse(problems), problems).implied(option, "").line();
    boolean keepsLines =
        text.text()
            .lines()
            .skip(start - 1L)
            .limit(1)
            .anyMatch(OPENS_LITERAL_BLOCK.asMatchPredicate());
    return problems.fatal(keepsLines ? start + line : start, cause, suggestion);
  }

  private ViewPipeline read(Columns columns, Problems problems) {
    Options options = new Options(text.parse(problems), problems);
    var unusedJob = JobBlock.wordIn(options);
    rejectOptionsOfOtherJobs(options);
    PipelineReader reader = new PipelineReader(options);
    Duration checkpointInterval = reader.checkpointInterval();
    Pipeline.Source none =
        new Pipeline.Source(
            List.of(),
            "",
            new Pipeline.Start(Pipeline.Start.Kind.EARLIEST, null),
            Map.of(),
            Pipeline.Format.JSON,
            null,
            ProtobufSettings.NONE);
    ViewPipeline read =
        new ViewPipeline(
            reader.name(),
            options
                .requireFilled(Option.VIEW_QUERY)
                .flatMap(query -> query.text(Option.VIEW_QUERY.example()))
                .orElse(""),
            columns.findAll(options.items(Option.VIEW_KEY), Option.VIEW_KEY).stream()
                .map(Columns.Reference::name)
                .toList(),
            new TableReader(options, columns)
                .read(
                    options
                        .choice(Option.FORMAT_VERSION, List.of("2", "3"))
                        .map(Integer::valueOf)
                        .orElse(null)),
            new PublishReader(options, columns).read(),
            new ConnectionsReader(options, text.destination())
                .read(none, reader.secret(text.environment())),
            checkpointInterval,
            reader.flink(text.destination(), checkpointInterval),
            reader.maintenance(checkpointInterval));
    problems.throwIfAny();
    return read;
  }

  private static void rejectOptionsOfOtherJobs(Options options) {
    for (Option option : Option.in("").values()) {
      if (!TOP_LEVEL.contains(option)) {
        options
            .stated(option)
            .ifPresent(
                value ->
                    value.reject(
                        "is not for a view, which reads tables and not Kafka", insteadOf(option)));
      }
    }
    for (Option check : CHECKS_OF_RECORDS) {
      options
          .stated(check)
          .ifPresent(
              value ->
                  value.reject(
                      "judges records from Kafka, and a view reads none",
                      "move it to the pipelines of the view's inputs"));
    }
    if (options.stated(Option.TABLES).isEmpty()) {
      PipelineText.signOfManyTables(options)
          .filter(sign -> sign.path().equals(Option.TABLE_NAME.path()))
          .ifPresent(
              name ->
                  name.rejectText(
                      "has a placeholder, but a view is one table", Option.TABLE_NAME.example()));
    }
  }

  private static String insteadOf(Option option) {
    return switch (option) {
      case SOURCE -> "remove it, and name the input tables in view.query";
      case COLUMNS, UNKNOWN_FIELDS, MAX_ADDED_COLUMNS ->
          "remove it: the view has the columns of view.query";
      case WHEN, WHERE -> "remove it, and write the condition in view.query";
      case EVENT_TIME, LATE ->
          "remove it: a view has its inputs' watermark, and takes a late row whenever it lands";
      case PRIVACY, DEAD_LETTERS -> "move it to the pipelines of the view's inputs";
      case TABLES, MAX_TABLES -> "give each view a file of its own";
      default -> "remove it, or write job: " + option.key();
    };
  }
}
