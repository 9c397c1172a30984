package io.tidewater.cli.e2e;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.cli.testing.Json;
import java.util.List;

/** A column of every type, with values spelt as {@code scan} prints them. */
final class EveryType {
  private record Column(String name, String type, String value) {}

  private static final List<Column> COLUMNS =
      List.of(
          new Column("flag", "boolean", "true"),
          new Column("small", "int", "-2147483648"),
          new Column("large", "long", "9223372036854775807"),
          new Column("single", "float", "1.5"),
          new Column("precise", "double", "0.1"),
          new Column("price", "decimal(9,2)", "-1234567.89"),
          new Column("total", "decimal(18,0)", "999999999999999999"),
          new Column("huge", "decimal(38,10)", "-1234567890123456789012345678.0123456789"),
          new Column("born", "date", "'1582-10-10'"),
          new Column("opens", "time", "'23:59:59.123456'"),
          new Column("local", "timestamp", "'1969-12-31T23:59:59.999999'"),
          new Column("instant", "timestamptz", "'1901-02-03T04:05:06.000007Z'"),
          new Column("local_ns", "timestamp_ns", "'1969-12-31T23:59:59.999999999'"),
          new Column("instant_ns", "timestamptz_ns", "'2026-03-02T09:47:00.123456789Z'"),
          new Column("text", "string", "'å\\n🌊'"),
          new Column("ticket", "uuid", "'f23e4567-e89b-12d3-a456-426614174000'"),
          new Column("digest", "fixed[3]", "'AP+A'"),
          new Column("blob", "binary", "'AAEC/w=='"),
          new Column("tags", "list<string>", "['a', null, '']"),
          new Column("times", "list<time>", "['00:00:00.000001']"),
          new Column("nothing", "list<int>", "[]"),
          new Column("stock", "map<int,decimal(20,1)>", "{'1': 0.5, '2': null}"),
          new Column(
              "parcel",
              "struct<due: time, sent: timestamptz, items: list<struct<code: uuid, sizes: map<string,list<long>>>>>",
              """
              {'due': '09:47:00.000001', 'sent': null, 'items': [
                {'code': '00000000-0000-0000-0000-000000000001', 'sizes': {'box': [1, 2]}}, null]}"""));

  private final List<Column> columns;

  /** The types that this format version has. */
  EveryType(int format) {
    columns =
        COLUMNS.stream().filter(column -> format >= 3 || !column.type.endsWith("_ns")).toList();
  }

  /** For the pipeline file, with the columns of a {@link Change}. */
  String columns() {
    ObjectNode all = (ObjectNode) Json.parse("{}");
    all.put("id", "string").put("revision", "long").put("at", "timestamptz");
    columns.forEach(column -> all.put(column.name, column.type));
    return all.toString();
  }

  /** A value for each column. */
  ObjectNode values() {
    ObjectNode values = (ObjectNode) Json.parse("{}");
    columns.forEach(column -> values.set(column.name, Json.parse(column.value.replace('\'', '"'))));
    return values;
  }

  /** The change's record, with all the values. */
  String filled(Change change) {
    return values().setAll((ObjectNode) Json.parse(change.json())).toString();
  }
}
