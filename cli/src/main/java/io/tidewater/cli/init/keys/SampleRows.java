package io.tidewater.cli.init.keys;

import io.tidewater.cli.init.columns.DraftColumn;
import io.tidewater.cli.init.fields.SampleNode;
import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.cli.init.fields.TypeGuess;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.text.TextParser;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A sample's distinct records, numbered in order, with their values as the table compares them. */
public final class SampleRows {
  // Well below the limit on a key and its version together.
  private static final int MAX_KEY_LENGTH = 1000;

  private final List<Fields> records;
  private final int sent;
  private final List<DraftColumn> columns;
  private final Map<String, List<Object>> values = new HashMap<>();

  public SampleRows(List<DraftColumn> columns, List<Fields> all) {
    this.records = List.copyOf(new LinkedHashSet<>(all));
    this.sent = all.size();
    this.columns = columns;
  }

  public List<DraftColumn> columns() {
    return columns;
  }

  public int size() {
    return records.size();
  }

  public Fields get(int row) {
    return records.get(row);
  }

  /** Whether the sample has a record twice. */
  boolean hasCopies() {
    return records.size() < sent;
  }

  /** Whether every record has a value that can be in a key or a version. */
  public boolean isComplete(DraftColumn column) {
    TypeGuess guess = column.guess();
    return guess.canBeKey()
        && guess.values().size() == sent
        && guess.texts().stream().allMatch(text -> text.length() <= MAX_KEY_LENGTH);
  }

  /** {@link SampleNode#NULL} if there is none. */
  public Object value(DraftColumn column, int row) {
    return values.computeIfAbsent(column.name(), unused -> read(column)).get(row);
  }

  /** The rows of each value of these columns. */
  public List<List<Integer>> groups(List<DraftColumn> by) {
    return groups(IntStream.range(0, size()).boxed().toList(), by);
  }

  public List<List<Integer>> groups(List<Integer> rows, List<DraftColumn> by) {
    Map<List<Object>, List<Integer>> groups = new LinkedHashMap<>();
    for (int row : rows) {
      List<Object> key = by.stream().map(column -> value(column, row)).toList();
      groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(row);
    }
    return List.copyOf(groups.values());
  }

  int count(DraftColumn column) {
    return groups(List.of(column)).size();
  }

  /** Whether the column has several values in one of the groups. */
  boolean varies(DraftColumn column, List<List<Integer>> groups) {
    return groups.stream()
        .anyMatch(rows -> rows.stream().map(row -> value(column, row)).distinct().count() > 1);
  }

  private List<Object> read(DraftColumn column) {
    List<SampleNode> nodes = records.stream().map(record -> record.at(column.from())).toList();
    if (!column.guess().isScalar()) {
      return List.copyOf(nodes);
    }
    TextParser parser = column.guess().parser();
    return nodes.stream().map(node -> parsed(parser, node)).toList();
  }

  // So that 1 and 1.0, or one instant with two offsets, are one value.
  private static Object parsed(TextParser parser, SampleNode node) {
    try {
      Object value = node instanceof SampleNode.Scalar scalar ? parser.parse(scalar.text()) : node;
      return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
    } catch (BadValueException ofAnotherSpelling) {
      return node;
    }
  }
}
