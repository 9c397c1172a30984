package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;

/** Names partition fields. Manifests escape these names, and they must differ even then. */
final class PartitionNames {
  private final Schema schema;
  private final Set<String> taken = new HashSet<>();

  PartitionNames(Schema schema) {
    this.schema = schema;
  }

  void reserve(String name) {
    taken.add(AvroSchemaUtil.makeCompatibleName(name));
  }

  /** The usual name, unless another field has it once escaped, or another column has it. */
  String take(Pipeline.PartitionField field) {
    String column = field.column();
    String transform = TableLayout.Transform.parse(field.transform()).name();
    String name =
        transform.equals("identity")
            ? column
            : column + "_" + transform.replace("truncate", "trunc");
    while (taken.contains(AvroSchemaUtil.makeCompatibleName(name))
        || (!name.equals(column) && schema.caseInsensitiveFindField(name) != null)) {
      name += "_";
    }
    reserve(name);
    return name;
  }

  /** Whether another column of the table is spelt as this one once both are escaped. */
  boolean hasDouble(String column) {
    String escaped = AvroSchemaUtil.makeCompatibleName(column);
    return schema.columns().stream()
        .anyMatch(
            other ->
                !other.name().equals(column)
                    && AvroSchemaUtil.makeCompatibleName(other.name()).equals(escaped));
  }
}
