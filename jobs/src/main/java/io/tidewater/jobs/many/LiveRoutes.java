package io.tidewater.jobs.many;

import io.tidewater.jobs.bans.PipelineBans;
import io.tidewater.jobs.decoding.PipelineFields;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableMark;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.wiring.TableJob;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.internal.routing.Route;
import io.tidewater.streams.internal.routes.UnwiredFlow;
import java.io.IOException;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Prepares the tables of the live job, each as a lone pipeline's would be, and makes their routes.
 */
record LiveRoutes(TableSet set, RouteOptions options, Catalog catalog) {
  /**
   * Creates or adopts the table, and marks it. It is empty while no record has given it columns.
   */
  Optional<Prepared> prepare(TableRoute route, TableMark.Creator creator)
      throws IOException, InterruptedException, UnavailableException {
    return prepare(route, creator, null);
  }

  /** The same, with a dead letter of the table that gives the columns if its topics do not. */
  Optional<Prepared> prepare(
      TableRoute route, TableMark.Creator creator, @Nullable KafkaRecord sample)
      throws IOException, InterruptedException, UnavailableException {
    var open = new RoutedPipeline(set.fileOf(route), catalog);
    if (!open.resolveColumns() && (sample == null || !open.resolveColumnsFrom(sample))) {
      return Optional.empty();
    }
    TableJob job = Jobs.live(open.pipeline(), options.forTopics(route.topics()));
    TableInventory.mark(
        set, catalog.loadTable(TableIdentifier.parse(route.table())), route, creator);
    Pipeline pipeline = open.pipeline();
    // An erasure may not have found the table before it was marked.
    PipelineBans.of(pipeline)
        .orElseThrow()
        .imposeOn(
            catalog,
            pipeline.target().rowsTable().name(),
            pipeline.target().rows(),
            TableSetup.rowSchema(pipeline))
        .ifPresent(
            refusal -> {
              throw refusal;
            });
    return Optional.of(new Prepared(pipeline, job));
  }

  /** A table that is ready, with its job. */
  record Prepared(Pipeline pipeline, TableJob job) {
    /** Takes the name of the scout that finds such tables, if one does. */
    Route route(@Nullable String scout) {
      UnwiredFlow parts = job.unwired();
      return new Route(
          pipeline.target().table().name(),
          parts.source().settings(),
          PipelineFields.matches(pipeline),
          null,
          scout,
          parts.flow());
    }
  }
}
