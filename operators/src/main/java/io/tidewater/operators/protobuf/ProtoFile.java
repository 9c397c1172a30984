package io.tidewater.operators.protobuf;

import java.io.Serializable;
import java.util.Map;

/**
 * The text of a {@code .proto} file. It travels with the job graph, so no task needs the file.
 *
 * @param name what messages call it
 * @param imports the texts of all that it imports, directly or not, by the paths in the import
 *     statements. Google's well-known types and Confluent's need not be among them
 */
public record ProtoFile(String name, String text, Map<String, String> imports)
    implements Serializable {
  /** Copies the imports. */
  public ProtoFile {
    imports = Map.copyOf(imports);
  }

  @Override
  public String toString() {
    return name;
  }
}
