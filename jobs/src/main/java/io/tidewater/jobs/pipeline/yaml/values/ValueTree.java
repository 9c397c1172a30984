package io.tidewater.jobs.pipeline.yaml.values;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Turns YAML nodes into values: expands aliases, merges and variables, and finds repeated keys. */
public final class ValueTree {
  public static final int MAX_VALUES = 100_000;
  public static final int MAX_CHARACTERS = 16_000_000;

  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
  private static final String MERGE_KEY = "<<";

  private final Variables variables;
  private final Problems problems;
  private int values;
  private long characters;

  public ValueTree(Map<String, String> environment, Problems problems) {
    this.variables = new Variables(environment, problems);
    this.problems = problems;
  }

  public Value of(Node root) {
    return value(root, "", line(root), 0);
  }

  private Value value(Node node, String path, int line, int depth) {
    if (depth > YamlSyntax.MAX_DEPTH) {
      throw YamlSyntax.tooDeep(line, problems);
    }
    characters += path.length() + (node instanceof ScalarNode text ? text.getValue().length() : 0);
    if (++values > MAX_VALUES || characters > MAX_CHARACTERS) {
      throw problems.fatal(
          line,
          "with its aliases expanded, the file has more than 100,000 values or 16 million"
              + " characters",
          "use fewer aliases of blocks that hold aliases themselves");
    }
    return new Value(path, line, content(node, path, depth), problems);
  }

  private Value.Content content(Node node, String path, int depth) {
    if (node instanceof MappingNode mapping) {
      return new Value.Entries(entries(mapping, path, depth));
    }
    if (node instanceof SequenceNode sequence) {
      List<Value> items = new ArrayList<>();
      for (Node item : SplitCommas.rejoin(sequence)) {
        items.add(value(item, path, line(item), depth + 1));
      }
      return new Value.Items(items);
    }
    ScalarNode scalar = (ScalarNode) node;
    return scalar.isPlain() && NULLS.contains(scalar.getValue())
        ? Value.Nothing.EMPTY
        : variables.substitute(scalar.getValue(), line(scalar));
  }

  private Map<String, Value> entries(MappingNode mapping, String path, int depth) {
    Map<String, Value> entries = new LinkedHashMap<>();
    List<Value> merged = new ArrayList<>();
    for (NodeTuple tuple : SplitCommas.rejoin(mapping)) {
      int line = line(tuple.getKeyNode());
      if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
        throw problems.fatal(
            line,
            "a list or map is used as a name",
            "write name: value, and quote a value that begins with {{");
      }
      String name = key.getValue();
      if (key.isPlain() && name.equals(MERGE_KEY)) {
        merged.addAll(value(tuple.getValueNode(), path, line, depth + 1).items());
        continue;
      }
      String childPath = path.isEmpty() ? name : path + "." + name;
      Value first =
          entries.putIfAbsent(name, value(tuple.getValueNode(), childPath, line, depth + 1));
      if (first != null) {
        problems.add(
            line,
            childPath + " is given twice, first on line " + first.line(),
            "keep one of the two");
      }
    }
    for (Value other : merged) {
      other.entries("for example: <<: *anchor").orElse(Map.of()).forEach(entries::putIfAbsent);
    }
    return entries;
  }

  private static int line(Node node) {
    return YamlSyntax.line(node.getStartMark());
  }
}
