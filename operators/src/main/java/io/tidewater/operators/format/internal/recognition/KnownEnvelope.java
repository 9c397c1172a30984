package io.tidewater.operators.format.internal.recognition;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The envelopes of change logs, and the fields that tell each of them. */
enum KnownEnvelope {
  DEBEZIUM("debezium"),
  CANAL("canal"),
  MAXWELL("maxwell"),
  OGG("ogg"),
  DMS("dms");

  /** The fields that hold a row, in any of them or in Connect's wrapper. */
  static final List<String> ROW_FIELDS = List.of("after", "before", "data", "old", "payload");

  /**
   * The other fields at their top level, in lower case. A column may have such a name by chance.
   */
  static final Set<String> OTHER_FIELDS =
      Set.of(
          "op",
          "source",
          "transaction",
          "ts_ms",
          "ts_us",
          "ts_ns",
          "id",
          "database",
          "table",
          "type",
          "es",
          "ts",
          "sql",
          "sqltype",
          "mysqltype",
          "pknames",
          "isddl",
          "gtid",
          "xid",
          "xoffset",
          "commit",
          "position",
          "server_id",
          "thread_id",
          "primary_key",
          "primary_key_columns",
          "op_type",
          "op_ts",
          "current_ts",
          "pos",
          "primary_keys",
          "tokens",
          "metadata",
          "schema");

  /** How the names of its formats begin. */
  final String word;

  KnownEnvelope(String word) {
    this.word = word;
  }

  static Optional<KnownEnvelope> of(FieldOutline value) {
    return Stream.of(values()).filter(each -> each.fits(value)).findFirst();
  }

  private boolean fits(FieldOutline value) {
    return switch (this) {
      case DEBEZIUM -> value.hasAll("op", "source") && value.hasAny("before", "after");
      case CANAL ->
          value.hasAll("data", "type", "table")
              && value.hasAny("isDdl", "pkNames", "mysqlType", "es");
      case MAXWELL -> value.hasAll("data", "type", "table", "database", "ts");
      case OGG -> value.hasAll("op_type") && value.hasAny("before", "after");
      case DMS -> value.get("metadata").hasAll("operation") && value.hasAny("data", "control");
    };
  }
}
