package io.tidewater.jobs.many;

import io.tidewater.jobs.pipeline.SharedSettings;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.sidetopics.OwnRecords;
import io.tidewater.jobs.sidetopics.UnroutedRecords;
import io.tidewater.operators.side.Seal;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whom records in a side topic of a pipeline with many tables are meant for.
 *
 * @param table null for the dead letters that could name no table
 */
public record SideAddressee(@Nullable String table, SideOwner owner) {
  /**
   * The table that the option names, or else all. It reads no progress, so a table that is stopped
   * is no obstacle.
   */
  public static List<SideAddressee> in(ConnectedTables open, TableOption only)
      throws IOException, InterruptedException {
    SharedSettings common = open.set().common();
    Seal seal = new Seal(common.connections()::secret);
    Optional<TableRoute> named = only.routeIn(new TableLookup(open, TableLookup.Reach.CATALOG));
    List<SideAddressee> addressees = new ArrayList<>();
    for (TableRoute route : named.isPresent() ? List.of(named.get()) : open.existing()) {
      List<String> ids = new ArrayList<>();
      for (String name : open.set().tablesOf(route)) {
        Catalogs.find(open.catalog(), name).ifPresent(table -> ids.add(table.uuid().toString()));
      }
      addressees.add(
          new SideAddressee(
              route.table(), new OwnRecords(ids, Set.copyOf(route.topics()), false, seal)));
    }
    if (named.isEmpty()) {
      addressees.add(
          new SideAddressee(
              null,
              new OwnRecords(
                  List.of(UnroutedRecords.ownerOf(common.name())), Set.of(), false, seal)));
    }
    return addressees;
  }
}
