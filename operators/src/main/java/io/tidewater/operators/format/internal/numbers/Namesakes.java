package io.tidewater.operators.format.internal.numbers;

/**
 * How to take a message that is named like Debezium's flattened rows, {@code
 * server.schema.table.Value} or {@code .Key}. Nothing else in it tells whether it is one.
 */
public enum Namesakes {
  /** As a whole row of Kafka Connect's, whose fields go by name. */
  CONNECTS,
  /** As any other message. */
  OWN,
  /** Either may be right, so a renamed field is refused. */
  UNDECIDED,
  /** The same, and so is a field that can be unset, which may then be null or absent. */
  UNDECIDED_IN_PARTIAL_UPDATES
}
