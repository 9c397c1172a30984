package io.tidewater.operators.format.internal.jsonschema;

/** What a reader takes from a record's schema. */
public enum JsonSchemaUse {
  /** Only what Kafka Connect's annotations say, without which its values cannot be read. */
  CONVERSIONS,
  /** The type of every field. */
  TYPES
}
