package io.tidewater.jobs.erase;

import io.tidewater.jobs.bans.BanLabels;
import io.tidewater.jobs.bans.ErasedField;
import io.tidewater.jobs.bans.PipelineBans;
import io.tidewater.jobs.many.RoutedPipeline;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.sidetopics.SubjectColumn;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.columns.ScalarColumn;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.sinks.upkeep.ErasedSubjects;
import io.tidewater.sinks.upkeep.SharedBans;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Every table of a pipeline with many that has the column, now or later. */
final class AllTargets implements ErasureScope {
  private final TableSet set;
  private final Catalog catalog;
  private final String column;
  private final SubjectValues subjects;
  private final Path scratch;
  private final Map<String, TargetErasure> targets = new TreeMap<>();
  private final Map<String, PipelineProgress> others = new TreeMap<>();

  /** Checks the request against every table, and changes nothing. */
  AllTargets(TableSet set, Catalog catalog, String column, SubjectValues subjects, Path scratch)
      throws InterruptedException {
    this.set = set;
    this.catalog = catalog;
    this.column = column;
    this.subjects = subjects;
    this.scratch = scratch;
    findTables();
    if (targets.isEmpty()) {
      throw new InputException(
          others.isEmpty()
              ? "None of the pipeline's tables exists, so nothing was erased. Check the pipeline's catalog, or --home."
              : "--column must be a column of at least one of the pipeline's tables, and hold one value, outside any list, map or variant.");
    }
  }

  @Override
  public PipelineSettings settings() {
    return set.common();
  }

  @Override
  public List<TargetErasure> targets() {
    return List.copyOf(targets.values());
  }

  @Override
  public void banForLater() throws InterruptedException {
    Map<String, SharedBans.Values> stored = Map.of();
    // A table that has appeared meanwhile may have another type or field.
    for (var lists = lists(); !lists.keySet().equals(stored.keySet()); lists = lists()) {
      PipelineBans.of(targets().get(0).pipeline)
          .orElseThrow()
          .add(catalog, List.copyOf(targets.keySet()), lists);
      stored = lists;
      findTables();
    }
  }

  @Override
  public List<SideShare> sideShares() {
    List<ErasedField> fields =
        paths().stream().map(path -> new ErasedField(path, subjects.asSet()::contains)).toList();
    List<SideShare> own = new ArrayList<>();
    List<SideShare> strays = new ArrayList<>();
    BiConsumer<Pipeline, SideShare> add =
        (pipeline, share) -> {
          own.add(
              Objects.requireNonNull(pipeline.siblings()).shareTopics()
                  ? share.erasing(fields)
                  : share);
          strays.add(
              share
                  .withoutColumns()
                  .erasing(fields)
                  .strays(pipeline.name(), pipeline.source().topics()::contains));
        };
    targets.values().forEach(target -> add.accept(target.pipeline, target.sideShare()));
    others.values().forEach(progress -> add.accept(progress.pipeline(), SideShare.of(progress)));
    // No table says how the records of the remaining topics are written.
    strays.add(strays.get(0).strays(set.common().name(), set::reads));
    strays.add(strays.get(0).unrouted(set.common().name()));
    own.addAll(strays);
    return own;
  }

  @Override
  public List<String> passedOver() {
    return List.copyOf(others.keySet());
  }

  @Override
  public List<String> outOfReach() {
    List<String> places = new ArrayList<>();
    others
        .keySet()
        .forEach(
            table ->
                places.add(
                    "Table "
                        + table
                        + ", which lacks the column: its rows, with _extra, and what it would store of its side-topic records"));
    places.add("Tables that the file no longer has, or that cannot be loaded");
    return places;
  }

  private void findTables() throws InterruptedException {
    others.clear();
    for (TableRoute route : TableInventory.find(set, catalog)) {
      if (!targets.containsKey(route.table())) {
        var open = new RoutedPipeline(set.fileOf(route), catalog);
        PipelineProgress progress = open.progress();
        Pipeline pipeline = open.pipeline();
        Table rows = progress.rowsTable();
        if (rows != null) {
          // Bans under a wrong secret would stop every later table.
          var unused = ErasedSubjects.of(catalog, rows, pipeline.secret());
        }
        if (rows != null
            && hasColumn(rows, open.hasColumns() ? TableSetup.rowSchema(pipeline) : new Schema())) {
          targets.put(route.table(), targetOf(pipeline));
        } else {
          others.put(route.table(), progress);
        }
      }
    }
  }

  private boolean hasColumn(Table table, Schema wanted) {
    return ScalarColumn.allOf(table, wanted).stream()
        .anyMatch(each -> each.name().equals(column) || each.nameToday().equals(column));
  }

  private TargetErasure targetOf(Pipeline pipeline) {
    try {
      return new TargetErasure(
          pipeline, catalog, column, subjects, TargetErasure.Misfits.ALLOWED, scratch);
    } catch (InputException e) {
      throw new InputException(
          "In table " + pipeline.target().table().name() + ": " + e.getMessage());
    }
  }

  /** The subjects as each table holds them, and as the usual types of a later table would. */
  private Map<String, SharedBans.Values> lists() {
    Map<Type, ColumnType> types = new HashMap<>();
    types.put(Types.StringType.get(), ColumnType.Simple.STRING);
    types.put(Types.LongType.get(), ColumnType.Simple.LONG);
    types.put(Types.UUIDType.get(), ColumnType.Simple.UUID);
    for (TargetErasure target : targets.values()) {
      Type type = target.rowsTable.schema().findType(target.column.fieldId());
      // The list of longs serves an int too.
      if (type.typeId() != Type.TypeID.INTEGER) {
        types.put(type, target.column.type());
      }
    }
    Map<String, SharedBans.Values> lists = new HashMap<>();
    types.forEach(
        (type, ours) ->
            lists.put(
                BanLabels.ofColumn(column, BanLabels.formOf(type)),
                new SharedBans.Values(type, subjects.as(ours))));
    Type text = Types.StringType.get();
    lists.put(
        BanLabels.ofColumn(column, BanLabels.TOKEN),
        new SharedBans.Values(text, subjects.asTokens(set.common().connections().secret())));
    paths()
        .forEach(
            path ->
                lists.put(
                    BanLabels.ofField(path),
                    new SharedBans.Values(text, subjects.as(ColumnType.Simple.STRING))));
    return lists;
  }

  /** Where records have the column. */
  private List<List<String>> paths() {
    return targets.values().stream()
        .flatMap(
            target ->
                SubjectColumn.fieldsOf(target.pipeline.target().rows(), target.column).stream())
        .distinct()
        .toList();
  }
}
