package io.tidewater.jobs.pipeline;

/** How the bytes of a record's value are written, whatever envelope they hold. */
public enum SourceEncoding {
  JSON,
  /** JSON from Kafka Connect's converter, with or without {@code schema} and {@code payload}. */
  CONNECT_JSON,
  /** JSON that names its schema in a registry. */
  JSON_SCHEMA,
  AVRO,
  PROTOBUF;

  /** Whether a value is JSON and nothing else, so that a line of text can hold it. */
  public boolean isText() {
    return this == JSON || this == CONNECT_JSON;
  }

  /** Whether every value has a schema, which gives the type of each field. */
  public boolean isTyped() {
    return this == AVRO || this == PROTOBUF;
  }
}
