package io.tidewater.operators.format.internal.registry;

/** The part of a record that a schema is for, and the headers that may name that schema. */
public enum SchemaRole {
  KEY("key", "apicurio.protobuf.type.key"),
  VALUE("value", "apicurio.protobuf.type");

  final String confluentHeader;
  final String globalIdHeader;
  final String contentIdHeader;
  final String encodingHeader;
  final String messageHeader;
  private final String suffix;

  SchemaRole(String word, String messageHeader) {
    this.confluentHeader = "__" + word + "_schema_id";
    this.globalIdHeader = "apicurio." + word + ".globalId";
    this.contentIdHeader = "apicurio." + word + ".contentId";
    this.encodingHeader = "apicurio." + word + ".encoding";
    this.messageHeader = messageHeader;
    this.suffix = "-" + word;
  }

  /** The subject that serializers use by default. */
  public String subjectOf(String topic) {
    return topic + suffix;
  }

  /** Whether a header tells how to read its record. It holds no data, and must stay with it. */
  public static boolean isFraming(String header) {
    return KEY.has(header) || VALUE.has(header);
  }

  private boolean has(String header) {
    return header.equals(confluentHeader)
        || header.equals(globalIdHeader)
        || header.equals(contentIdHeader)
        || header.equals(encodingHeader)
        || header.equals(messageHeader);
  }
}
