package io.tidewater.jobs.view;

import io.tidewater.jobs.view.query.ViewQuery;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.LocalFileIO;
import io.tidewater.sinks.view.ViewColumns;
import io.tidewater.sinks.view.ViewProgress;
import io.tidewater.sinks.view.ViewWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.awaitility.Awaitility;

/** A catalog on disk with keyed tables, and views of them that run on the test's Flink cluster. */
public final class ViewRig implements AutoCloseable {
  private final Map<String, String> properties;
  private final Catalogs.OpenCatalog open;
  private final Map<String, DirectSink> writers = new HashMap<>();
  private final List<JobClient> jobs = new ArrayList<>();
  private Class<? extends FileIO> filesOfJobs = LocalFileIO.class;
  private long version;

  public ViewRig(Path directory) {
    properties =
        Map.of(
            "type",
            "jdbc",
            "uri",
            "jdbc:sqlite:" + directory.resolve("catalog.db"),
            "warehouse",
            directory.resolve("warehouse").toString(),
            "io-impl",
            LocalFileIO.class.getName());
    open = Catalogs.open(properties);
    ((SupportsNamespaces) catalog()).createNamespace(Namespace.of("shop"));
  }

  /** The properties of the catalog. */
  public Map<String, String> properties() {
    return properties;
  }

  /** Gives the jobs that start from now on another way to their files. */
  public void useInJobs(Class<? extends FileIO> files) {
    filesOfJobs = files;
  }

  public Catalog catalog() {
    return open.catalog();
  }

  public Table table(String name) {
    return catalog().loadTable(TableIdentifier.parse(name));
  }

  /** A table that is keyed by its first column, and has a version after these. */
  public void create(String name, NestedField... columns) {
    List<NestedField> all = new ArrayList<>(List.of(columns));
    all.add(NestedField.required(1000, "_version", Types.LongType.get()));
    catalog()
        .buildTable(TableIdentifier.parse(name), new Schema(all))
        .withProperty("tidewater.key", columns[0].name())
        .create();
    writers.put(
        name,
        TableSink.builder(properties, name)
            .key(columns[0].name())
            .orderBy("_version")
            .build()
            .openDirect());
  }

  public ViewRig put(String table, Object... values) {
    writers.get(table).write(new Change.Upsert(row(table, values)));
    return this;
  }

  public ViewRig delete(String table, Object key) {
    writers.get(table).write(new Change.Delete(row(table, key)));
    return this;
  }

  public void commit() throws IOException {
    for (DirectSink writer : writers.values()) {
      writer.commit();
    }
  }

  /** Starts the view's job, and creates its table if that is missing. */
  public JobClient start(String name, String sql, List<String> key, Map<String, String> options)
      throws Exception {
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "execution.checkpointing.interval", "100ms",
                "restart-strategy.type", "none",
                "pipeline.object-reuse", "true",
                "pipeline.generic-types", "false",
                "pipeline.auto-generate-uids", "false",
                "parallelism.default", "2"));
    options.forEach(settings::setString);
    ViewQuery query = ViewQuery.plan(sql, key, name, catalog(), settings);
    Table table =
        Catalogs.find(catalog(), name)
            .orElseGet(
                () ->
                    catalog()
                        .createTable(
                            TableIdentifier.parse(name), ViewColumns.addTo(query.columns())));
    Map<String, String> copy = new HashMap<>(properties);
    copy.put("io-impl", filesOfJobs.getName());
    ViewJob job =
        new ViewJob(
            query,
            name,
            table.uuid().toString(),
            () -> copy,
            ViewWriter.sink(() -> copy, name, query.columns()).build(),
            false,
            null);
    job.insistOn(settings);
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.getExecutionEnvironment(settings);
    job.addTo(environment);
    JobClient client = environment.executeAsync();
    jobs.add(client);
    return client;
  }

  /** The view's rows, once it has reached its inputs' current snapshots. Fails if the job does. */
  public List<String> rowsOnceCurrent(String view, JobClient job) throws Exception {
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(20))
        .until(() -> isCurrent(view) || job.getJobStatus().get() == JobStatus.FAILED);
    if (!isCurrent(view)) {
      job.getJobExecutionResult().get();
    }
    return rows(view);
  }

  /** Each row's own values, with spaces between them. */
  public List<String> rows(String name) throws IOException {
    Table table = table(name);
    List<String> rows = new ArrayList<>();
    try (var records = IcebergGenerics.read(table).build()) {
      for (Record record : records) {
        rows.add(
            table.schema().columns().stream()
                .filter(column -> !column.name().startsWith("_"))
                .map(column -> String.valueOf(record.getField(column.name())))
                .collect(Collectors.joining(" ")));
      }
    }
    return rows;
  }

  @Override
  public void close() throws Exception {
    for (JobClient job : jobs) {
      if (!job.getJobStatus().get().isTerminalState()) {
        job.cancel().get();
      }
      job.getJobExecutionResult().handle((result, failure) -> true).get();
    }
    writers.values().forEach(DirectSink::close);
    open.close();
  }

  /** Whether the view has reached its inputs' current snapshots. */
  public boolean isCurrent(String view) {
    return ViewProgress.of(table(view))
        .filter(
            progress ->
                progress.inputs().entrySet().stream()
                    .allMatch(
                        input -> {
                          Snapshot current = table(input.getKey()).currentSnapshot();
                          return Objects.equals(
                              input.getValue().snapshot(),
                              current == null ? null : current.snapshotId());
                        }))
        .isPresent();
  }

  private RowData row(String table, Object... values) {
    int arity = table(table).schema().columns().size();
    GenericRowData row = new GenericRowData(arity);
    for (int i = 0; i < values.length; i++) {
      row.setField(i, values[i] instanceof String text ? StringData.fromString(text) : values[i]);
    }
    row.setField(arity - 1, ++version);
    return row;
  }
}
