package io.tidewater.cli.avro;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.avro.TestRegistry.Version;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class AvroTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final String KEY =
      "{'type':'record','name':'Key','fields':[{'name':'id','type':'int'}]}";
  private static final String ORDER =
      """
      {'type':'record','name':'Order','fields':[
        {'name':'id','type':'int'},
        {'name':'at','type':{'type':'long','logicalType':'timestamp-micros'}},
        %s]}""";
  private static final String ENVELOPE =
      """
      {'type':'record','name':'Envelope','namespace':'db.shop.orders','fields':[
        {'name':'before','default':null,'type':['null',{'type':'record','name':'Value','fields':[
          {'name':'id','type':'int'},
          {'name':'day','type':{'type':'int','connect.name':'io.debezium.time.Date'}},
          {'name':'price','type':{'type':'bytes','logicalType':'decimal','scale':2,'precision':64,
            'connect.name':'org.apache.kafka.connect.data.Decimal',
            'connect.parameters':{'scale':'2'}}}]}]},
        {'name':'after','default':null,'type':['null','Value']},
        {'name':'source','type':{'type':'record','name':'Source',
          'namespace':'io.debezium.connector.postgresql','fields':[
          {'name':'connector','type':'string'},
          {'name':'ts_ms','type':'long'},
          {'name':'lsn','default':null,'type':['null','long']}]}},
        {'name':'op','type':'string'}]}""";

  @AutoClose private TestRegistry registry;
  @AutoClose private TestPipeline pipeline;

  @BeforeEach
  void create(@TempDir Path directory) throws IOException {
    registry = new TestRegistry();
    pipeline =
        new TestPipeline(BROKER, directory, 1)
            .without("columns")
            .with("upsert", "{key: id}")
            .withSource("schema-registry", registry.option());
  }

  @Test
  void theTableFollowsTheSchemaThroughAnOutageOfTheRegistry() throws IOException {
    pipeline.withSource("format", "avro");
    Version first =
        registerValue(
            ORDER.formatted("{'name':'count','type':'int'},{'name':'rate','type':'float'}"));
    send(null, first.write("{'id':1,'at':1772444820000001,'count':1,'rate':0.5}"));

    try (BackgroundCommand run = pipeline.start()) {
      pipeline.awaitRead(run, 1);
      registry.setDown(true);
      Version second =
          registerValue(
              ORDER.formatted(
                  "{'name':'count','type':'long'},{'name':'rate','type':'float'},"
                      + "{'name':'tier','type':['string','null'],'default':'basic'}"));
      send(
          null,
          second.write(
              "{'id':2,'at':1772444820000002,'count':5000000000,'rate':1e99,'tier':null}"));
      send(null, first.write("{'id':3,'at':1772444820000003,'count':3,'rate':1.5}"));
      run.awaitThat("it had asked twice", () -> registry.refusals() >= 2);
      assertThat(pipeline.count("read")).isEqualTo(1);

      registry.setDown(false);
      pipeline.awaitRead(run, 3);
      run.stop().exits(0);
    }

    assertThat(pipeline.deadLetters()).isEmpty();
    assertThat(rows("id", "at", "count", "rate", "tier"))
        .containsExactlyInAnyOrder(
            "1 2026-03-02T09:47:00.000001Z 1 0.5 null",
            "2 2026-03-02T09:47:00.000002Z 5000000000 Infinity null",
            "3 2026-03-02T09:47:00.000003Z 3 1.5 basic");
    assertThat(typeOf("count")).isEqualTo("long");
  }

  @Test
  void aChangeLogDeletesByItsAvroKey() throws IOException {
    pipeline.without("event-time").withSource("format", "debezium-avro");
    Version key = registry.register(pipeline.name() + "-key", KEY);
    Version value = registerValue(ENVELOPE);
    send(key.write("{'id':1}"), value.write(change("c", 8, row(1, "\\u0001"))));
    send(key.write("{'id':2}"), value.write(change("c", 8, row(2, "\\u0002"))));
    send(key.write("{'id':1}"), value.write(change("u", 10, row(1, "\\u0030\\u0039"))));
    send(key.write("{'id':1}"), value.write(change("u", 9, row(1, "\\u0003"))));
    send(key.write("{'id':2}"), value.write(change("d", 11, "null")));
    send(key.write("{'id':2}"), null);
    send(key.write("{'id':3}"), new byte[] {0, 0, 0, 0, 99});

    pipeline.catchUp();

    assertThat(rows("id", "day", "price")).containsExactly("1 2026-03-02 123.45");
    assertThat(typeOf("price")).isEqualTo("decimal(38, 2)");
    assertThat(pipeline.deadLetters())
        .singleElement()
        .satisfies(dead -> assertThat(dead.get("reason").asText()).contains("Avro schema 99"));
  }

  private static String row(int id, String price) {
    return "{'db.shop.orders.Value':{'id':%d,'day':20514,'price':'%s'}}".formatted(id, price);
  }

  private static String change(String op, int lsn, String after) {
    return """
        {'before':null,'after':%s,'op':'%s',
         'source':{'connector':'postgresql','ts_ms':1772444820000,'lsn':{'long':%d}}}"""
        .formatted(after, op, lsn);
  }

  private Version registerValue(String schema) {
    return registry.register(pipeline.name() + "-value", schema);
  }

  private void send(byte @Nullable [] key, byte @Nullable [] value) {
    pipeline.send(List.of(new ProducerRecord<>(pipeline.name(), 0, key, value)));
  }

  private List<String> rows(String... columns) {
    return pipeline.rows().stream()
        .map(
            row ->
                Stream.of(columns)
                    .map(row::required)
                    .map(JsonNode::asText)
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  private String typeOf(String column) {
    return pipeline.table().schema().findType(column).toString();
  }
}
