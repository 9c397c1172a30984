package io.tidewater.jobs.pipeline;

import java.io.Serializable;
import java.util.List;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;

/**
 * What one table of many must know of the others.
 *
 * @param shareTopics whether another table may read one of its topics
 */
public record Siblings(boolean shareTopics, Namespaces namespaces) implements Serializable {
  /** Finds the namespaces that the pipeline's tables can be in. */
  public interface Namespaces extends Serializable {
    List<Namespace> in(Catalog catalog);
  }
}
