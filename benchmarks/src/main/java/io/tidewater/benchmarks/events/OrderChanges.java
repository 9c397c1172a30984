package io.tidewater.benchmarks.events;

import java.util.List;

/**
 * Orders as Debezium sends them from PostgreSQL, without schemas: an insert, an update, and then an
 * update or, for one in ten, a delete.
 */
public record OrderChanges(Orders orders) implements DerivedEvents {
  @Override
  public String topic() {
    return "changes-of-" + orders.topic();
  }

  @Override
  public long versionOf(int event) {
    return event;
  }

  @Override
  public boolean isDelete(int event) {
    return event / keys() == Orders.REVISIONS - 1 && Values.pick(10, event, 8) == 0;
  }

  @Override
  public String json(int event, List<Object> row) {
    int round = event / keys();
    String before =
        round == 0 ? "null" : Values.json(columns(), row(orders.eventOf(keyOf(event), round - 1)));
    long lsn = 24_000_000 + 200L * event;
    long millis = Values.time(event).toInstant().toEpochMilli();
    return """
        {"before":%s,"after":%s,"source":{"version":"3.3.0.Final","connector":"postgresql","name":"shop",\
        "ts_ms":%s,"snapshot":"false","db":"shop","sequence":"[\\"%s\\",\\"%s\\"]","schema":"public",\
        "table":"orders","txId":%s,"lsn":%s,"xmin":null},"transaction":null,"op":"%s","ts_ms":%s}\
        """
        .formatted(
            before,
            isDelete(event) ? "null" : Values.json(columns(), row),
            millis,
            lsn - 100,
            lsn,
            event,
            lsn,
            round == 0 ? "c" : isDelete(event) ? "d" : "u",
            millis + 5);
  }
}
