package io.tidewater.operators.format.internal.avro;

/** What a record has for a field that its subject gained after its writer's schema. */
public enum NewerFields {
  /** The field's default. */
  DEFAULTED,

  /** Nothing, as a partial update needs it: a default would overwrite the column. */
  ABSENT
}
