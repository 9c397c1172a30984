package io.tidewater.jobs.bans;

import io.tidewater.jobs.pipeline.Siblings;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableMark;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.sinks.upkeep.Erasure;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.catalog.Catalog;

/**
 * Carries a pipeline's bans over a change of its name, under which they are stored. Its tables have
 * the former name in their marks, until the live job marks them again.
 */
public final class FormerNames {
  private FormerNames() {}

  /**
   * Copies the bans of a renamed pipeline. It must come before any table is marked or created. If a
   * table has the present name already, the others were moved in, and their former pipelines' bans
   * are not this one's.
   */
  public static void carryBansOver(TableSet set, Catalog catalog) {
    String name = set.common().name();
    Set<String> former = new TreeSet<>();
    RuntimeException unloaded = null;
    for (String candidate : TableInventory.candidates(set, catalog)) {
      try {
        Optional<String> marked = markedName(set, catalog, candidate);
        if (marked.equals(Optional.of(name))) {
          return;
        }
        marked.ifPresent(former::add);
      } catch (RuntimeException e) {
        unloaded = e;
      }
    }
    Siblings.Namespaces namespaces = set.namespaces();
    // A broken table holds up no other, unless it alone could lead to the bans.
    if (unloaded != null && former.isEmpty() && hasErasures(namespaces, catalog)) {
      throw unloaded;
    }
    var bans = new PipelineBans(name, set.common().connections(), namespaces);
    former.forEach(each -> bans.copyFrom(catalog, each));
  }

  /** Empty unless the table is the pipeline's, and has a mark. */
  private static Optional<String> markedName(TableSet set, Catalog catalog, String name) {
    return TableInventory.load(name, catalog)
        .filter(table -> TableInventory.identify(set, catalog, name, table).isPresent())
        .flatMap(TableMark::of)
        .map(TableMark::pipeline);
  }

  private static boolean hasErasures(Siblings.Namespaces namespaces, Catalog catalog) {
    return namespaces.in(catalog).stream()
        .flatMap(namespace -> TableInventory.tablesIn(namespace, catalog).stream())
        .anyMatch(table -> table.name().endsWith(Erasure.TABLE_SUFFIX));
  }
}
