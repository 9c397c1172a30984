package io.tidewater.streams;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.FlinkTypes;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.json.JsonFormat;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.late.LateRule;
import io.tidewater.operators.late.LateSplit;
import io.tidewater.operators.late.SideTopics;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.source.Start;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.operators.source.TopicSourceBuilder;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.streams.functions.RowFunction;
import io.tidewater.streams.functions.RowPredicate;
import io.tidewater.streams.internal.fields.SameFieldsRule;
import io.tidewater.streams.internal.fields.StreamSampler;
import io.tidewater.streams.internal.flow.ProgressRecorder;
import io.tidewater.streams.internal.flow.ResumePoints;
import io.tidewater.streams.internal.flow.RowFlow;
import io.tidewater.streams.internal.steps.RowSteps;
import io.tidewater.streams.internal.table.CatalogTable;
import io.tidewater.streams.internal.table.KeyAndOrder;
import io.tidewater.streams.internal.table.RowGuard;
import io.tidewater.streams.internal.table.StreamTable;
import io.tidewater.streams.progress.ProgressKeys;
import io.tidewater.watermarks.WatermarkPolicy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link TableStream}. Filters, maps and drops apply in the order given. */
public final class TableStreamBuilder {
  private final KafkaAccess kafka;
  private final List<String> topics;
  private final RowShape shape;
  private final RowSteps steps;
  private Function<RowShape, RecordFormat> format = JsonFormat::new;
  private WatermarkPolicy watermarks = WatermarkPolicy.DEFAULT;
  private @Nullable Start start;
  private boolean skipsMissing;
  private boolean replacesWholeRows;
  private double maxDeadShare = 0.5;
  private @Nullable String deadLetters;
  private @Nullable String lateEvents;
  private Consumer<PartitionSpec.Builder> partitioning = spec -> {};
  private @Nullable Path indexDirectory;

  TableStreamBuilder(KafkaAccess kafka, List<String> topics, RowShape shape) {
    if (topics.isEmpty()) {
      throw new IllegalArgumentException("Name at least one topic");
    }
    if (shape.changeLog() != null
        || shape.keepsEveryChange()
        || !shape.privacy().dropped().isEmpty()
        || shape.columns().stream().anyMatch(column -> column.options().tokenized())) {
      throw new IllegalArgumentException(
          "A TableStream takes no change log, history or private fields. Use a pipeline file for those.");
    }
    this.kafka = kafka;
    this.topics = List.copyOf(topics);
    this.shape = shape;
    this.steps = new RowSteps(shape);
  }

  /** Makes the format that decodes records into the shape. Default: {@code JsonFormat::new}. */
  public TableStreamBuilder format(Function<RowShape, RecordFormat> ofShape) {
    this.format = ofShape;
    return this;
  }

  /** Default: 20 seconds out of order, and idle after a minute. */
  public TableStreamBuilder watermarks(WatermarkPolicy policy) {
    this.watermarks = policy;
    return this;
  }

  /** Where to start while the table has no offsets. Default: at the earliest record. */
  public TableStreamBuilder start(Start where) {
    this.start = where;
    return this;
  }

  /** Goes on past records that Kafka has lost, as {@link TopicSourceBuilder#skipMissing} does. */
  public TableStreamBuilder skipMissing() {
    this.skipsMissing = true;
    return this;
  }

  /**
   * Lets a record replace its key's row even if that is from a topic with other fields. By default
   * the job stops before it does, unless the shape is partial.
   */
  public TableStreamBuilder replaceWholeRows() {
    this.replacesWholeRows = true;
    return this;
  }

  /** The topic for records that cannot become rows. Default: the table's name and {@code .dead}. */
  public TableStreamBuilder deadLetters(String topic) {
    this.deadLetters = topic;
    return this;
  }

  /** Stops once more than this share of the last 10,000 records are dead letters. Default: 0.5. */
  public TableStreamBuilder maxDeadShare(double share) {
    if (!(share >= 0 && share <= 1)) {
      throw new IllegalArgumentException("The share must be from 0 to 1: " + share);
    }
    this.maxDeadShare = share;
    return this;
  }

  /** Copies late events to this topic. With or without it, they are written and counted. */
  public TableStreamBuilder lateEvents(String topic) {
    this.lateEvents = topic;
    return this;
  }

  /**
   * Keeps only the rows that pass. The others are counted as ignored, and leave their key's stored
   * row as it is. Deletes always pass.
   */
  public TableStreamBuilder filter(RowPredicate predicate) {
    steps.filter(predicate);
    return this;
  }

  /**
   * Computes a column, which is added or replaces the one of that name. Deletes are not mapped.
   *
   * @throws IllegalArgumentException if it is a key, order, event-time or system column, or if the
   *     shape is partial
   */
  public TableStreamBuilder map(String column, ColumnType type, RowFunction function) {
    steps.map(Column.of(column, type), function);
    return this;
  }

  /**
   * Leaves a column out of later steps and the table.
   *
   * @throws IllegalArgumentException if there is none, or it is a key, order, event-time or system
   *     column
   */
  public TableStreamBuilder drop(String column) {
    steps.drop(column);
    return this;
  }

  /** Partitions a new table, as in {@code spec -> spec.day("at")}. An existing one stays as is. */
  public TableStreamBuilder partitionBy(Consumer<PartitionSpec.Builder> fields) {
    this.partitioning = fields;
    return this;
  }

  /** A local directory on each TaskManager for the key index. Default: the temporary directory. */
  public TableStreamBuilder indexDirectory(Path directory) {
    this.indexDirectory = directory;
    return this;
  }

  /**
   * Makes the stream, and creates its table and side topics if they are missing.
   *
   * @param catalog the properties of any Iceberg catalog
   * @param table the table's name with its namespace, separated by dots
   * @throws IllegalArgumentException if the table exists and does not fit
   */
  public TableStream into(Map<String, String> catalog, String table) {
    Map<String, String> copy = Map.copyOf(catalog);
    return into(() -> copy, table);
  }

  /** The same, but each process asks for the properties, so they are not in the job graph. */
  public TableStream into(SerializableSupplier<Map<String, String>> catalog, String table) {
    String deadTopic = deadLetters == null ? table + ".dead" : deadLetters;
    requireOwnTopics(deadTopic);
    RecordFormat decoding = decoding();
    CatalogTable target = new CatalogTable(catalog, table);
    StreamTable wanted =
        new StreamTable(target, shape.key(), shape.orderBy(), steps.columns(), shape.isPartial());
    wanted.createIfMissing(partitioning);
    wanted.requireFit(topics, start);
    TableSinkBuilder settings = sink(wanted);
    TableSink unguarded = settings.build();
    wanted.recordKey();

    RowGuard guard = target.with(stored -> RowGuard.of(stored.spec(), unguarded.columns()));
    TableSink sink =
        mayNullOthersColumns() ? settings.sourceRule(sameFields(guard)).build() : unguarded;
    String tableId = target.with(stored -> stored.uuid().toString());
    return new TableStream(
        new RowFlow(
            source(steps.after(decoding, guard), target)::addTo,
            new LateSplit(LateRule.BEHIND_WATERMARK),
            new SideTopics(
                sideTopic(deadTopic, tableId),
                lateEvents == null ? null : sideTopic(lateEvents, tableId)),
            ProgressRecorder.live(ProgressRecorder.Late.APPLIED),
            table + "/"),
        sink);
  }

  private void requireOwnTopics(String deadTopic) {
    if (topics.contains(deadTopic)
        || (lateEvents != null && (topics.contains(lateEvents) || lateEvents.equals(deadTopic)))) {
      throw new IllegalArgumentException(
          "Dead letters and late events each need a topic of their own, which the stream does not read");
    }
  }

  private RecordFormat decoding() {
    RecordFormat decoding = format.apply(shape);
    if (!decoding.rowType().equals(FlinkTypes.rowType(shape.rowColumns()))) {
      throw new IllegalArgumentException(
          "The format must give rows of the stream's shape, but gives " + decoding.rowType());
    }
    return decoding;
  }

  private boolean mayNullOthersColumns() {
    return !shape.key().isEmpty() && !shape.isPartial() && !replacesWholeRows && topics.size() > 1;
  }

  private SameFieldsRule sameFields(RowGuard guard) {
    RecordFormat partial = format.apply(shape.partial());
    return new SameFieldsRule(
        topics,
        SameFieldsRule.Neighbours.in(kafka),
        new StreamSampler(partial, steps.after(partial, guard), steps.mapped()),
        false,
        "Add partial() to the shape, so that a field which a record lacks leaves its column alone. If replacing the row is meant, add replaceWholeRows() to the stream.");
  }

  private TableSinkBuilder sink(StreamTable wanted) {
    CatalogTable target = wanted.table();
    TableSinkBuilder sink =
        TableSink.builder(target.catalog(), target.name())
            .columns(wanted.schema())
            .uid(target.name() + "/table");
    if (indexDirectory != null) {
      sink.indexDirectory(indexDirectory);
    }
    return shape.key().isEmpty() ? sink : KeyAndOrder.newestOfEachKey(sink, shape);
  }

  private TopicSource source(RecordFormat rows, CatalogTable target) {
    TopicSourceBuilder source =
        TopicSource.builder(kafka, topics, rows)
            .watermarks(watermarks)
            .maxDeadShare(maxDeadShare)
            .resumeFrom(ResumePoints.of(target, ProgressKeys.LIVE));
    if (start != null) {
      source.start(start);
    }
    if (skipsMissing) {
      source.skipMissing();
    }
    return (KeyAndOrder.isOrderedByOffset(shape) ? source.orderedByOffset() : source).build();
  }

  /** Its records name the table, so that a pipeline which shares the topic leaves them alone. */
  private SideTopic sideTopic(String name, String tableId) {
    return SideTopic.ensure(kafka, name, topics).forTables(List.of(tableId));
  }
}
