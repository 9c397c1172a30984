package io.tidewater.jobs.view.query.plan;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** An expression of a plan, or a call of an aggregate function. */
public record PlanTerm(JsonNode json) {
  /** Only the planner's own types, which no column has, are not written as text. */
  static LogicalType type(JsonNode type) {
    return type.isTextual()
        ? LogicalTypeParser.parse(type.asText(), PlanTerm.class.getClassLoader())
        : new NullType();
  }

  public LogicalType type() {
    return type(json.path("type"));
  }

  /** The name of the function or the sign, in capitals; empty if this is no call. */
  public String function() {
    String name =
        json.has("systemName")
            ? json.path("systemName").asText()
            : json.path("internalName").asText();
    return name.replaceAll("^\\$|\\$\\d+$", "").toUpperCase(Locale.ROOT);
  }

  boolean isColumn() {
    return json.path("kind").asText().equals("INPUT_REF");
  }

  boolean isLiteral() {
    return json.path("kind").asText().equals("LITERAL");
  }

  int column() {
    return json.path("inputIndex").asInt();
  }

  String value() {
    return json.path("value").asText();
  }

  List<PlanTerm> operands() {
    return PlanNode.elements(json.path("operands")).stream().map(PlanTerm::new).toList();
  }

  PlanTerm operand(int index) {
    return new PlanTerm(json.path("operands").path(index));
  }

  /** All columns that it reads. */
  List<Integer> columns() {
    return json.findValues("inputIndex").stream().map(JsonNode::asInt).toList();
  }

  /** The parts of a condition that must all hold; none if there is no condition. */
  List<PlanTerm> conjuncts() {
    if (function().equals("AND")) {
      return operands().stream().flatMap(operand -> operand.conjuncts().stream()).toList();
    }
    return json.isObject() ? List.of(this) : List.of();
  }

  /** The calls at any depth of a part of a plan. */
  static Stream<PlanTerm> callsIn(JsonNode part) {
    return Stream.concat(
        part.has("operands") ? Stream.of(new PlanTerm(part)) : Stream.empty(),
        PlanNode.elements(part).stream().flatMap(PlanTerm::callsIn));
  }

  /** The constant texts that this call casts to a time, or compares with one. */
  Stream<String> textsReadAsTimes() {
    boolean converts =
        switch (function()) {
          case "CAST" -> isTime();
          case "=", "<>", "<", "<=", ">", ">=" -> operands().stream().anyMatch(PlanTerm::isTime);
          default -> false;
        };
    return operands().stream()
        .filter(
            each ->
                converts && each.isLiteral() && each.type().is(LogicalTypeFamily.CHARACTER_STRING))
        .map(PlanTerm::value);
  }

  private boolean isTime() {
    return type().is(LogicalTypeFamily.TIMESTAMP);
  }
}
