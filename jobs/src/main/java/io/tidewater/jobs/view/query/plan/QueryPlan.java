package io.tidewater.jobs.view.query.plan;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** The compiled plan of a streaming query, whose parts can be replaced. */
public final class QueryPlan {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private final JsonNode version;
  private final NavigableMap<Integer, ObjectNode> written = new TreeMap<>();
  private final Map<Integer, List<Integer>> sources = new HashMap<>();
  private final Map<Integer, PlanNode> read = new LinkedHashMap<>();
  private final PlanNode sink;

  public QueryPlan(String json) {
    JsonNode plan = parse(json);
    version = plan.path("flinkVersion");
    plan.path("nodes").forEach(node -> written.put(node.path("id").asInt(), (ObjectNode) node));
    for (JsonNode edge : plan.path("edges")) {
      sources
          .computeIfAbsent(edge.path("target").asInt(), id -> new ArrayList<>())
          .add(edge.path("source").asInt());
    }
    sink =
        node(
            written.keySet().stream()
                .filter(id -> kindOf(id).equals("sink"))
                .findFirst()
                .orElseThrow());
  }

  public PlanNode sink() {
    return sink;
  }

  /** As they were planned, each after its inputs. */
  public List<PlanNode> nodes() {
    return List.copyOf(read.values());
  }

  /** A plan that ends with this node, with the replacements made so far. */
  public String upTo(PlanNode last) {
    ObjectNode plan = JSON.createObjectNode().set("flinkVersion", version);
    write(last.id(), new HashSet<>(), plan.putArray("nodes"), plan.putArray("edges"));
    return plan.toString();
  }

  /** Has the node's rows come from a table, which is given by its quoted name. */
  public void replaceWithScan(PlanNode node, String table) {
    scan(node.id(), table, node.get("outputType"));
  }

  /** Has the constant rows of a VALUES come from a table that has one row, with one INT. */
  public void replaceValues(PlanNode values, String table) {
    int scan = written.lastKey() + 1;
    scan(scan, table, JSON.getNodeFactory().textNode("ROW<`one` INT>"));
    List<Integer> rows = new ArrayList<>();
    for (JsonNode tuple : values.get("tuples")) {
      int row = written.lastKey() + 1;
      put(row, "calc", values.get("outputType"), List.of(scan))
          .put("description", "Constant " + tuple.findValues("value"))
          .putNull("condition")
          .set("projection", tuple);
      rows.add(row);
    }
    put(values.id(), "union", values.get("outputType"), rows);
  }

  private void scan(int id, String table, JsonNode type) {
    put(id, "table-source-scan", type, List.of())
        .putObject("scanTableSource")
        .putObject("table")
        .put("identifier", table);
  }

  private ObjectNode put(int id, String kind, JsonNode type, List<Integer> inputs) {
    ObjectNode node =
        JSON.createObjectNode()
            .put("id", id)
            .put("type", "stream-exec-" + kind + "_1")
            .put("description", kind);
    node.set("outputType", type);
    ArrayNode properties = node.putArray("inputProperties");
    inputs.forEach(
        input ->
            properties
                .addObject()
                .put("damBehavior", "PIPELINED")
                .put("priority", 0)
                .putObject("requiredDistribution")
                .put("type", "UNKNOWN"));
    written.put(id, node);
    sources.put(id, inputs);
    return node;
  }

  private void write(int id, Set<Integer> seen, ArrayNode nodes, ArrayNode edges) {
    if (seen.add(id)) {
      for (int source : sourcesOf(id)) {
        write(source, seen, nodes, edges);
        edges
            .addObject()
            .put("source", source)
            .put("target", id)
            .put("shuffleMode", "PIPELINED")
            .putObject("shuffle")
            .put("type", "FORWARD");
      }
      nodes.add(jsonOf(id));
    }
  }

  private PlanNode node(int id) {
    if (kindOf(id).equals("exchange") || kindOf(id).equals("mini-batch-assigner")) {
      return node(sourcesOf(id).get(0));
    }
    PlanNode node = read.get(id);
    if (node == null) {
      int first = jsonOf(id).has("localAggInputRowType") ? localPhaseOf(id) : id;
      JsonNode grouping =
          jsonOf(first).has("grouping")
              ? jsonOf(first).path("grouping")
              : jsonOf(id).at("/partition/fields");
      node =
          new PlanNode(
              jsonOf(id),
              sourcesOf(first).stream().map(this::node).toList(),
              PlanNode.numbers(grouping));
      read.put(id, node);
    }
    return node;
  }

  private int localPhaseOf(int id) {
    return kindOf(id).startsWith("local-") ? id : localPhaseOf(sourcesOf(id).get(0));
  }

  private String kindOf(int id) {
    return PlanNode.kindOf(jsonOf(id));
  }

  private ObjectNode jsonOf(int id) {
    return Objects.requireNonNull(written.get(id));
  }

  private List<Integer> sourcesOf(int id) {
    return sources.getOrDefault(id, List.of());
  }

  private static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("Flink's plan cannot be read", e);
    }
  }
}
