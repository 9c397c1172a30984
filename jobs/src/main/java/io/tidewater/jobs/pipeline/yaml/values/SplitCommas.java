package io.tidewater.jobs.pipeline.yaml.values;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * Inside brackets and braces, YAML cuts {@code decimal(12,2)} and {@code bucket(16, id)} at the
 * comma. This puts the pieces together again.
 */
final class SplitCommas {
  private static final Pattern OPENING = Pattern.compile("\\w+ ?[(<]");
  private static final int MAX_LENGTH = 4096;

  private SplitCommas() {}

  static List<Node> rejoin(SequenceNode sequence) {
    if (sequence.getFlowStyle() != FlowStyle.FLOW) {
      return sequence.getValue();
    }
    List<Node> items = new ArrayList<>();
    for (Node item : sequence.getValue()) {
      int last = items.size() - 1;
      Node joined = last < 0 ? null : join(items.get(last), item);
      if (joined == null) {
        items.add(item);
      } else {
        items.set(last, joined);
      }
    }
    return items;
  }

  // In a map, the piece after the comma has become a key without a value.
  static List<NodeTuple> rejoin(MappingNode mapping) {
    if (mapping.getFlowStyle() != FlowStyle.FLOW) {
      return mapping.getValue();
    }
    List<NodeTuple> tuples = new ArrayList<>();
    for (NodeTuple tuple : mapping.getValue()) {
      int last = tuples.size() - 1;
      boolean bare = tuple.getValueNode() instanceof ScalarNode text && text.getValue().isEmpty();
      Node joined =
          last >= 0 && bare ? join(tuples.get(last).getValueNode(), tuple.getKeyNode()) : null;
      if (joined == null) {
        tuples.add(tuple);
      } else {
        tuples.set(last, new NodeTuple(tuples.get(last).getKeyNode(), joined));
      }
    }
    return tuples;
  }

  private static @Nullable Node join(Node before, Node after) {
    if (before instanceof ScalarNode head
        && after instanceof ScalarNode tail
        && head.isPlain()
        && tail.isPlain()
        && isLeftOpen(head.getValue())) {
      int gap =
          tail.getStartMark().orElseThrow().getIndex() - head.getEndMark().orElseThrow().getIndex();
      return new ScalarNode(
          head.getTag(),
          true,
          head.getValue() + (gap > 1 ? ", " : ",") + tail.getValue(),
          head.getScalarStyle(),
          head.getStartMark(),
          tail.getEndMark());
    }
    return null;
  }

  private static boolean isLeftOpen(String text) {
    return text.length() < MAX_LENGTH
        && OPENING.matcher(text).lookingAt()
        && text.chars().filter(c -> c == '(' || c == '<').count()
            > text.chars().filter(c -> c == ')' || c == '>').count();
  }
}
