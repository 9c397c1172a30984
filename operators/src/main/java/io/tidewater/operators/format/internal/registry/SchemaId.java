package io.tidewater.operators.format.internal.registry;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What names a writer's schema.
 *
 * @param number 0 for a GUID
 * @param guid null for every other kind
 */
public record SchemaId(Kind kind, long number, @Nullable UUID guid) {
  /** Each kind is counted apart: the same number may stand for three schemas. */
  public enum Kind {
    /** Confluent's number, which holds only within one context of the registry. */
    NUMBER,
    GUID,
    APICURIO_GLOBAL,
    APICURIO_CONTENT
  }

  /** Confluent's number. */
  public static SchemaId of(int number) {
    return new SchemaId(Kind.NUMBER, number, null);
  }

  boolean isApicurios() {
    return kind == Kind.APICURIO_GLOBAL || kind == Kind.APICURIO_CONTENT;
  }

  @Override
  public String toString() {
    return switch (kind) {
      case NUMBER -> Long.toString(number);
      case GUID -> String.valueOf(guid);
      case APICURIO_GLOBAL -> "with the global id " + number;
      case APICURIO_CONTENT -> "with the content id " + number;
    };
  }
}
