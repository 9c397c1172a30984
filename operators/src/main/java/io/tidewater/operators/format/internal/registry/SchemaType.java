package io.tidewater.operators.format.internal.registry;

/** The kinds of schema that a registry holds, named as its API names them. */
public enum SchemaType {
  AVRO("Avro"),
  JSON("JSON"),
  PROTOBUF("Protobuf");

  private final String label;

  SchemaType(String label) {
    this.label = label;
  }

  /** Its name in a message. */
  public String label() {
    return label;
  }
}
