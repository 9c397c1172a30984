package io.tidewater.operators.format.internal.avro;

import static io.tidewater.operators.format.internal.avro.AvroRecords.field;
import static io.tidewater.operators.format.internal.avro.AvroRecords.json;
import static io.tidewater.operators.format.internal.avro.AvroRecords.record;
import static io.tidewater.operators.format.internal.avro.AvroRecords.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.FakeRegistry;
import io.tidewater.operators.format.internal.registry.FakeRegistry.Reply;
import io.tidewater.operators.format.internal.registry.Registry;
import io.tidewater.operators.format.internal.registry.RegistryHttp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReaderDefaultsTest {
  private static final String SUBJECT = "orders-value";
  private static final String ID = field("id", "'int'");
  private static final String OLD = record("Order", ID);
  private static final String NEW = record("Order", ID, field("tier", "['string','null']", "'å'"));

  @AutoClose private final FakeRegistry registry = new FakeRegistry();
  private final RegistryAccess access = RegistryAccess.at(registry.url());
  private long now;
  private final Encoding.Reader reader =
      new AvroReader(
          new CompiledSchemas(
              new Registry(new RegistryHttp(access, Duration.ofSeconds(2), () -> now)),
              List.of(SUBJECT),
              () -> now));

  @Test
  void aDefaultFillsAMissingFieldAndNeverReplacesANull() throws Exception {
    int old = registry.add(SUBJECT, OLD);
    int latest = registry.add(SUBJECT, NEW);

    Payload missing = reader.read(AvroRecords.fromJson(old, OLD, "{'id':1}"));
    Payload explicit = reader.read(AvroRecords.fromJson(latest, NEW, "{'id':2,'tier':null}"));

    assertThat(text(missing)).isEqualTo(json("{'id':1,'tier':'å'}"));
    assertThat(text(explicit)).isEqualTo(json("{'id':2,'tier':null}"));
    assertThat(missing.schema()).isEqualTo(explicit.schema());
  }

  @Test
  void aPartialUpdateHasOnlyTheFieldsOfItsWriter() throws Exception {
    int old = registry.add(SUBJECT, OLD);
    int latest = registry.add(SUBJECT, NEW);
    Encoding.Reader partial =
        new AvroEncoding(access, List.of(SUBJECT)).withoutDefaults().newReader();

    assertThat(text(partial.read(AvroRecords.fromJson(old, OLD, "{'id':1}"))))
        .isEqualTo(json("{'id':1}"));
    assertThat(text(partial.read(AvroRecords.fromJson(latest, NEW, "{'id':2,'tier':null}"))))
        .isEqualTo(json("{'id':2,'tier':null}"));
  }

  @Test
  void defaultsAreConvertedAndReachNestedRecords() throws Exception {
    String items = "{'type':'array','items':%s}";
    String price = "{'type':'bytes','logicalType':'decimal','precision':4,'scale':2}";
    String line =
        record(
            "Line",
            ID,
            field("price", price, "'\\u00ff'"),
            field("day", "{'type':'int','logicalType':'date'}", "1"),
            field("box", record("Box", field("size", "'long'", "3")), "{}"),
            field("note", "['null','string']", "null"));

    assertThat(
            read(
                record("Order", field("lines", items.formatted(record("Line", ID)))),
                record("Order", field("lines", "['null'," + items.formatted(line) + "]")),
                "{'lines':[{'id':1}]}"))
        .isEqualTo(
            json(
                "{'lines':[{'id':1,'price':-0.01,'day':'1970-01-02','box':{'size':3},"
                    + "'note':null}]}"));
  }

  @Test
  void theWritersFieldsStayAndOnlySoundDefaultsAreAdded() throws Exception {
    String latest =
        record(
            "Order",
            field("id", "'string'", "'x'"),
            field("needed", "'int'"),
            field("unsound", "'int'", "'many'"),
            field("endless", record("Loop", field("loop", "'Loop'", "{}")), "{}"));

    assertThat(read(record("Order", ID, field("gone", "'int'")), latest, "{'id':1,'gone':2}"))
        .isEqualTo(json("{'id':1,'gone':2}"));
  }

  @Test
  void anAliasGivesTheNewNameRatherThanTheDefault() throws Exception {
    String latest =
        "{'type':'record','name':'Sale','aliases':['Order'],'fields':["
            + "{'name':'number','aliases':['id'],'type':'int','default':0}]}";

    assertThat(read(OLD, json(latest), "{'id':1}")).isEqualTo(json("{'number':1}"));
  }

  @Test
  void anAddedRecursiveFieldHasTheTypeThatItsWritersGiveIt() throws Exception {
    String tree = record("Order", ID, field("parent", "['null','Order']", "null"));
    int old = registry.add(SUBJECT, OLD);
    int latest = registry.add(SUBJECT, tree);

    assertThat(reader.read(AvroRecords.fromJson(old, OLD, "{'id':1}")).schema())
        .isEqualTo(
            reader.read(AvroRecords.fromJson(latest, tree, "{'id':1,'parent':null}")).schema());
  }

  @Test
  void anotherRecordIsNoReader() throws Exception {
    assertThat(read(OLD, NEW.replace("Order", "Refund"), "{'id':1}")).isEqualTo(json("{'id':1}"));
  }

  @Test
  void nothingIsMadeUpInAChange() throws Exception {
    String op = field("op", "'string'");
    String source = record("Source", field("snapshot", "'string'", "'false'"), ID);

    assertThat(
            read(
                record("Envelope", field("after", OLD), field("source", record("Source", ID)), op),
                record("Envelope", field("after", NEW), field("source", source), op),
                "{'after':{'id':1},'source':{'id':2},'op':'c'}"))
        .isEqualTo(json("{'after':{'id':1,'tier':null},'source':{'id':2},'op':'c'}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'name':'Order'       | 'name':'Order','connect.name':'Order'
          'name':'Order'       | 'name':'Value','namespace':'db.shop.orders'
          'name':'Order'       | 'name':'ConnectDefault','namespace':'io.confluent.connect.avro'
          ['string','null']    | [{'type':'string','connect.default':'å'},'null']
          ['string','null']    | [{'type':'string','connect.name':'io.debezium.data.Enum'},'null']
          """)
  void aFlattenedChangeTakesNoDefaults(String plain, String marked) throws Exception {
    String writer = OLD.replace(json(plain), json(marked));
    String latest = NEW.replace(json(plain), json(marked));

    assertThat(read(writer, latest, "{'id':1}")).isEqualTo(json("{'id':1,'tier':null}"));
  }

  @Test
  void aPayloadNamesTheFieldsThatItHasValuesFor() throws Exception {
    String note = field("note", "['null','string']", "null");
    String tier = field("tier", "['string','null']", "'a'");
    String row = record("db.t.Value", ID, note);
    int change = registry.add(SUBJECT, row);
    registry.add(SUBJECT, record("db.t.Value", ID, note, tier));
    assertThat(reader.read(AvroRecords.fromHex(change, "0200")).written())
        .usingRecursiveComparison()
        .ignoringFields("branches")
        .isEqualTo(new SourceFields(Set.of("id", "note"), Set.of("note"), true));

    int event = registry.add(SUBJECT, OLD);
    registry.add(SUBJECT, NEW);
    assertThat(reader.read(AvroRecords.fromHex(event, "02")).written())
        .usingRecursiveComparison()
        .ignoringFields("branches")
        .isEqualTo(new SourceFields(Set.of("id", "tier"), Set.of("id"), false));
  }

  @Test
  void theTopicsSubjectGoesBeforeOthersThatHoldTheSchema() throws Exception {
    int old = registry.add("archive-value", OLD);
    registry.add("archive-value", NEW.replace("å", "other"));
    registry.add(SUBJECT, NEW);
    byte[] value = AvroRecords.fromJson(old, OLD, "{'id':1}");
    assertThat(text(newReader().read(value))).contains("other");

    String holders = "/schemas/ids/" + old + "/versions";
    registry.serve(
        holders, List.of(Map.of("subject", "archive-value"), Map.of("subject", SUBJECT)));
    assertThat(text(newReader().read(value))).contains("å");

    registry.reply(holders, new Reply(404, "<html>"));
    assertThat(text(newReader().read(value))).contains("å");
  }

  @Test
  void anUnknownSubjectMeansNoReaderButAnOutageDoesNot() throws Exception {
    byte[] value = AvroRecords.fromJson(registry.add(OLD), OLD, "{'id':1}");
    assertThat(text(newReader().read(value))).isEqualTo(json("{'id':1}"));

    registry.afterRequest = () -> registry.failure = new Reply(503, "busy");
    assertThatThrownBy(() -> newReader().read(value)).isInstanceOf(UnavailableException.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {401, 403, 405, 302, 501, 503})
  void aLookUpThatKeepsFailingIsDoneWithoutAndTriedAgainLater(int status) throws Exception {
    int old = registry.add(SUBJECT, OLD);
    byte[] value = AvroRecords.fromJson(old, OLD, "{'id':1}");
    registry.reply("/subjects/" + SUBJECT + "/versions/latest", new Reply(status, "{}"));

    assertThat(text(reader.read(value))).isEqualTo(json("{'id':1}"));
    int requests = registry.requests.size();
    reader.read(value);
    assertThat(registry.requests).hasSize(requests);

    registry.add(SUBJECT, NEW);
    registry.reply("/schemas/ids/" + old + "/versions", new Reply(403, "{}"));
    now += ReaderSchemas.REFRESH.toNanos();
    assertThat(text(reader.read(value))).isEqualTo(json("{'id':1,'tier':'å'}"));
  }

  @Test
  void aLookUpThatFailsOnceCostsNoDefault() throws Exception {
    byte[] value = AvroRecords.fromJson(registry.add(SUBJECT, OLD), OLD, "{'id':1}");
    String latest = "/subjects/" + SUBJECT + "/versions/latest";
    registry.reply(latest, new Reply(503, "busy"));
    registry.afterRequest =
        () -> {
          if (registry.requests.contains(latest)) {
            registry.serve(latest, Map.of("schema", NEW));
          }
        };

    assertThat(text(reader.read(value))).isEqualTo(json("{'id':1,'tier':'å'}"));
  }

  @Test
  void aNewVersionCountsFromItsFirstRecord() throws Exception {
    byte[] old = AvroRecords.fromJson(registry.add(SUBJECT, OLD), OLD, "{'id':1}");
    assertThat(text(reader.read(old))).isEqualTo(json("{'id':1}"));

    reader.read(AvroRecords.fromJson(registry.add(SUBJECT, NEW), NEW, "{'id':2,'tier':null}"));

    assertThat(text(reader.read(old))).isEqualTo(json("{'id':1,'tier':'å'}"));
  }

  @Test
  void aNewVersionCountsWithinAMinuteAndAnOutageDoesNotStopKnownSchemas() throws Exception {
    byte[] old = AvroRecords.fromJson(registry.add(SUBJECT, OLD), OLD, "{'id':1}");
    Payload first = reader.read(old);
    now += ReaderSchemas.REFRESH.toNanos();
    assertThat(reader.read(old).schema()).isSameAs(first.schema());

    registry.add(SUBJECT, NEW);
    registry.failure = new Reply(500, "down");
    now += ReaderSchemas.REFRESH.toNanos();
    assertThat(reader.read(old).schema()).isSameAs(first.schema());

    registry.failure = null;
    now += ReaderSchemas.REFRESH.toNanos();
    assertThat(text(reader.read(old))).isEqualTo(json("{'id':1,'tier':'å'}"));
  }

  @Test
  void keysTakeNoDefaults() throws Exception {
    byte[] old = AvroRecords.fromJson(registry.add(SUBJECT, OLD), OLD, "{'id':1}");
    registry.add(SUBJECT, NEW);

    assertThat(text(new AvroEncoding(access).newReader().read(old))).isEqualTo(json("{'id':1}"));
  }

  private Encoding.Reader newReader() {
    return new AvroEncoding(access, List.of(SUBJECT)).newReader();
  }

  private String read(String writer, String latest, String value) throws Exception {
    int id = registry.add(SUBJECT, writer);
    registry.add(SUBJECT, latest);
    return text(reader.read(AvroRecords.fromJson(id, writer, value)));
  }
}
