package io.tidewater.jobs.view;

import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.pipeline.yaml.ViewFile;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.table.ViewTableSetup;
import io.tidewater.jobs.table.columns.StoredTypes;
import io.tidewater.jobs.view.query.QueryException;
import io.tidewater.jobs.view.query.ViewQuery;
import io.tidewater.operators.decode.Column;
import io.tidewater.sinks.catalog.Catalogs;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.types.Types.NestedField;

/** A view's pipeline with its catalog at hand. */
public interface ConnectedView {
  ViewFile file();

  /** With the catalog that stands in, if the file names none. */
  ViewPipeline pipeline();

  /** The catalog, which the caller must not close. */
  Catalog catalog() throws InterruptedException;

  /** The view's table, if it exists. Throws if the table of its name is another's. */
  default Optional<Table> table() throws InterruptedException {
    Optional<Table> table = Catalogs.find(catalog(), pipeline().table().name());
    table.ifPresent(found -> ViewTableSetup.requireToBeOwn(pipeline(), found));
    return table;
  }

  /**
   * Plans the query against the tables as they are now, which takes seconds.
   *
   * @param flink the options that the query is to run with
   * @throws InvalidPipelineException with the file's line. If the query itself is at fault, the
   *     cause is a {@link QueryException}
   */
  default ViewQuery plan(Configuration flink) throws InterruptedException {
    ViewPipeline pipeline = pipeline();
    ViewQuery query;
    try {
      query =
          ViewQuery.plan(
              pipeline.query(), pipeline.key(), pipeline.table().name(), catalog(), flink);
    } catch (QueryException fault) {
      Option option =
          switch (fault.subject()) {
            case QUERY -> Option.VIEW_QUERY;
            case KEY -> Option.VIEW_KEY;
            case FLINK_OPTIONS -> Option.FLINK;
          };
      InvalidPipelineException mistake =
          file()
              .mistakeIn(
                  option, fault.line(), option.path() + ": " + fault.problem(), fault.remedy());
      mistake.initCause(fault);
      throw mistake;
    }
    file()
        .requireToFit(
            StoredTypes.readable(query.columns()).fields().stream()
                .map(field -> Column.of(field.name(), field.type()))
                .toList(),
            query.columns().columns().stream()
                .map(NestedField::name)
                .collect(Collectors.toCollection(LinkedHashSet::new)));
    return query;
  }
}
