package io.tidewater.cli.protobuf;

import io.tidewater.cli.avro.TestRegistry;
import java.io.IOException;

/**
 * Debezium's changes of a PostgreSQL table, with the messages that Kafka Connect's converter makes.
 */
record TestChanges(TestProto keys, TestProto values) {
  private static final String PACKAGE = "db.public.orders";

  /** Takes the fields of a row. */
  static TestChanges of(TestRegistry registry, String topic, int version, String fields) {
    String envelope =
        """
        package %s;
        import 'google/protobuf/wrappers.proto';
        message Envelope {
          Value before = 1; Value after = 2; Source source = 3; string op = 4; int64 ts_ms = 5;
          message Value { %s }
          message Source {
            string version = 1; string connector = 2; string name = 3; int64 ts_ms = 4; string snapshot = 5; string db = 6;
            string sequence = 7; string schema = 8; string table = 9; int64 txId = 10; int64 lsn = 11;
          }
        }
        """;
    return new TestChanges(
        TestProto.of("package %s; message Key { int32 id = 1; }".formatted(PACKAGE))
            .registered(registry, topic + "-key", 1),
        TestProto.of(envelope.formatted(PACKAGE, fields))
            .registered(registry, topic + "-value", version));
  }

  byte[] key(int id) throws IOException {
    return keys.framed(PACKAGE + ".Key", "id: " + id);
  }

  /** Takes its {@code before} or {@code after} in Protobuf's text format. */
  byte[] change(String op, int lsn, String rows) throws IOException {
    return values.framed(
        PACKAGE + ".Envelope",
        "%s op: '%s' source {version: '3.0.0' connector: 'postgresql' name: 'db' ts_ms: 1772444820000 db: 'shop' schema: 'public' table: 'orders' lsn: %d}"
            .formatted(rows, op, lsn));
  }
}
