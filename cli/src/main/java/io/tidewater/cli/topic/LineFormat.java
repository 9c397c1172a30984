package io.tidewater.cli.topic;

/** What a line of an input file is. */
public enum LineFormat {
  /** A record's value. */
  VALUE,
  /** A JSON object with a record's key, value and partition. */
  ENVELOPE;

  InputRecord parse(byte[] line) throws BadLineException {
    return this == VALUE ? new InputRecord(null, line, null) : EnvelopeLine.parse(line);
  }
}
