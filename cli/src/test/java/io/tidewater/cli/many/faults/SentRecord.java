package io.tidewater.cli.many.faults;

import java.time.Instant;

/**
 * A record of the simulation, and its place in Kafka.
 *
 * @param n rises with the event time, and no two records share it
 */
record SentRecord(
    String topic,
    int partition,
    long offset,
    Form form,
    String type,
    String id,
    long n,
    Instant at) {
  enum Form {
    ROW,
    /** Only an upsert takes it for a delete. */
    DELETE,
    WITH_BAD_VALUE,
    NOT_JSON
  }

  boolean isGood() {
    return form == Form.ROW || form == Form.DELETE;
  }

  /** A text that only this record has. */
  String tag() {
    return "record-" + n + "-";
  }

  String json() {
    String value = form == Form.WITH_BAD_VALUE ? "'x'" : Long.toString(n);
    String whole =
        "{'tag':'%s','type':'%s','id':'%s','n':%s,'at':'%s','op':'%s'}"
            .formatted(tag(), type, id, value, at, form);
    return form == Form.NOT_JSON ? "{'" + tag() : whole;
  }
}
