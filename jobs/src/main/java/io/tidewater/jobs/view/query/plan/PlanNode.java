package io.tidewater.jobs.view.query.plan;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * An operator of a plan. Those that only move rows are left out, and an aggregate's two phases are
 * one.
 */
public final class PlanNode {
  private final JsonNode json;
  private final List<PlanNode> inputs;
  private final List<Integer> grouping;
  private @Nullable List<RowType.RowField> fields;

  PlanNode(JsonNode json, List<PlanNode> inputs, List<Integer> grouping) {
    this.json = json;
    this.inputs = inputs;
    this.grouping = grouping;
  }

  static String kindOf(JsonNode json) {
    return json.path("type").asText().replaceAll("^stream-exec-(global-)?|_\\d+$", "");
  }

  static List<Integer> numbers(JsonNode array) {
    return elements(array).stream().map(JsonNode::asInt).toList();
  }

  static List<JsonNode> elements(JsonNode array) {
    return StreamSupport.stream(array.spliterator(), false).toList();
  }

  public int id() {
    return json.path("id").asInt();
  }

  /** Flink's name for it, such as {@code group-aggregate}. */
  public String kind() {
    return kindOf(json);
  }

  public JsonNode get(String property) {
    return json.path(property);
  }

  public List<PlanNode> inputs() {
    return inputs;
  }

  public PlanNode input() {
    return inputs.get(0);
  }

  public List<RowType.RowField> fields() {
    if (fields == null) {
      JsonNode row = get("outputType");
      fields =
          row.isTextual()
              ? ((RowType) PlanTerm.type(row)).getFields()
              : elements(row.path("fields")).stream()
                  .map(
                      field ->
                          new RowType.RowField(
                              field.path("name").asText(), PlanTerm.type(field.path("fieldType"))))
                  .toList();
    }
    return fields;
  }

  /** The input's columns by which an aggregate groups, or a top-N partitions. */
  public List<Integer> grouping() {
    return grouping;
  }

  /** Those of an aggregate, whose columns follow its grouping. */
  public List<PlanTerm> calls() {
    return terms("aggCalls");
  }

  public boolean isTopN() {
    return kind().equals("rank") || kind().equals("sort-limit");
  }

  /** The input's FLOAT and DOUBLE columns by which a top-N orders. */
  public List<Integer> floatingOrder() {
    return get("orderBy").findValues("index").stream()
        .map(JsonNode::asInt)
        .filter(
            column ->
                input().fields().get(column).getType().is(LogicalTypeFamily.APPROXIMATE_NUMERIC))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  public boolean isGlobalAggregate() {
    return kind().equals("group-aggregate") && grouping.isEmpty();
  }

  List<PlanTerm> terms(String property) {
    return elements(get(property)).stream().map(PlanTerm::new).toList();
  }

  /** The full name of the table that a scan reads. */
  String table() {
    String quoted = json.at("/scanTableSource/table/identifier").asText();
    String path = quoted.substring(quoted.indexOf("`.`") + 3, quoted.length() - 1);
    return path.replace("`.`", ".").replace("``", "`");
  }

  /** The constant texts that its expressions convert to times, row by row. */
  public Stream<String> textsReadAsTimes() {
    return PlanTerm.callsIn(json).flatMap(PlanTerm::textsReadAsTimes);
  }
}
