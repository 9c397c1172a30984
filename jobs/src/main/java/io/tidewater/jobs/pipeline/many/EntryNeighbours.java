package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Siblings;
import io.tidewater.operators.decode.Privacy;
import java.util.List;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;

/** The other entries that read the topics of one table or scout. */
record EntryNeighbours(TableEntry entry, List<TableEntry> others, Siblings.Namespaces namespaces) {
  static EntryNeighbours of(TableEntry entry, List<String> topics, List<TableEntry> all) {
    return new EntryNeighbours(
        entry,
        all.stream()
            .filter(other -> other.index() != entry.index())
            .filter(
                other ->
                    topics.isEmpty()
                        ? entry.topics().overlap(other.topics())
                        : topics.stream().anyMatch(other.topics()::has))
            .toList(),
        namespacesOf(all));
  }

  static Siblings.Namespaces namespacesOf(List<TableEntry> all) {
    return new OfNames(
        all.stream()
            .flatMap(each -> each.names().values().stream())
            .map(NameTemplate::namespace)
            .distinct()
            .toList());
  }

  /** The pipeline of a table, which now knows of them. */
  Pipeline ofTable(Pipeline pipeline) {
    return knowing(pipeline, pipeline.target().rows().privacy().dropped());
  }

  /** The same for a scout. It makes no tokens, so it treats every private field as dropped. */
  Pipeline ofScout(Pipeline pipeline) {
    return knowing(pipeline, entry.privacy().paths());
  }

  private Pipeline knowing(Pipeline pipeline, List<List<String>> dropped) {
    var privacy =
        new Privacy(
            dropped,
            others.stream()
                .flatMap(other -> other.privacy().pathsFor(entry.privacy()))
                .distinct()
                .toList(),
            pipeline.target().rows().privacy().secretSource());
    return pipeline
        .withTarget(pipeline.target().with(privacy))
        .among(new Siblings(!others.isEmpty() || entry.isNamedByField(), namespaces));
  }

  private record OfNames(List<List<NameTemplate.NamePart>> names) implements Siblings.Namespaces {
    @Override
    public List<Namespace> in(Catalog catalog) {
      return names.stream()
          .flatMap(levels -> TableInventory.namespaces(levels, catalog).stream())
          .distinct()
          .toList();
    }
  }
}
