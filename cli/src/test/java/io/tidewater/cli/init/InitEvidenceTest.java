package io.tidewater.cli.init;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What makes plain records an upsert. A case has its fields, and then its records. */
class InitEvidenceTest extends InitCase {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          user_id url at                         | 7 /a T1; 7 /b T2; 8 /a T3
          session_id seq url                     | s 1 /a; s 2 /b; t 1 /a
          user_id version url                    | 7 1 /a; 7 1 /b; 7 2 /c
          user_id terms_version url              | 7 1 /a; 7 2 /b; 8 1 /a
          order_id amount created_at             | o 5 T1; o -5 T2; p 9 T3
          account_id amount updated_at           | a 5 T1; a 7 T2; b 9 T3
          account_id version amount              | a 1 5; a 2 7; b 1 9
          order_id amount created_at updated_at  | o 5 T1 T1; o 7 T2 T3; p 9 T3 T3
          payment_id order_id version            | 1 o 1; 2 o 2; 3 p 1
          cart_id version type                   | c 1 opened; c 2 added; d 1 opened
          sensor_id degrees updated_at           | s 20 T1; s 21 T2; t 19 T1
          user_id action page                    | 7 view /a; 7 delete /a; 8 view /b
          user_id action title                   | 7 create a; 7 update a; 7 delete b
          post_id text deleted                   | 1 a false; 1 b false; 1 c true
          user_id created_at updated_at url      | 7 T1 T2 /a; 7 T1 T2 /b; 7 T1 T3 /c
          id name at                             | 1 a T1; 1 b T2; 2 c T3
          order_id line revision                 | o 1 1; o 2 1; o 1 2
          job_id deleted                         | a 2; a 1; b 1
          """)
  void aRepeatingIdAloneOnlyOffersAnUpsert(String fields, String records) throws IOException {
    String yaml = init(json(fields, records));

    assertThat(settings(yaml)).contains("job: ingest").doesNotContain("ingest:", "upsert:");
    assertThat(settings(asOffered(yaml))).contains("job: upsert", "upsert:");
    check(asOffered(yaml), directory.resolve("orders.jsonl")).exits(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          order_id revision status updated_at       | o 2 paid T2; o 1 placed T1           | order_id | revision
          user_id version name                      | 7 1 a; 7 2 b; 8 1 c                  | user_id | version
          cart_id user_id version amount            | c 7 1 5; c 7 2 6; d 7 1 5            | cart_id | version
          event_id cart_id version type             | 1 c 1 created; 2 c 2 updated; 3 c 2 updated | cart_id | version
          tenant_id cart_id revision                | a c 1; a c 2; b c 3                  | tenant_id, cart_id | revision
          ticket_id title created_at updated_at     | t a T1 T1; t b T1 T2; u c T3 T3      | ticket_id | updated_at
          id name modified                          | 1 a T1; 1 b T2; 2 c T3               | id | modified
          parcel_id status updated_at               | p sent T1; p lost T2                 | parcel_id | updated_at
          id seq name                               | 1 1 a; 1 2 b                         | id | seq
          sku op name at                            | a insert x T1; a update y T2         | sku | at
          customer_id tier op at                    | c a null T1; c b null T2; c null delete T3 | customer_id | at
          id name updated_at deleted                | 1 a T1 false; 1 b T2 false; 1 null T0 true | id | _kafka_offset
          id revision deleted                       | 1 1 false; 1 2 false; 1 0 true       | id | _kafka_offset
          id revision deleted                       | 1 1 false; 1 2 false; 1 null true    | id | _kafka_offset
          """)
  void evidenceOfVersionsMakesOne(String fields, String records, String key, String order)
      throws IOException {
    assertThat(settings(init(json(fields, records))))
        .contains("job: upsert", "key: [" + key + "]", "order-by: [" + order + "]");
  }

  @Test
  void timesAtMidnightAreNoDates() throws IOException {
    assertThat(settings(init("{'at':'2025-01-10T00:00:00Z','day':'2025-01-10'}")))
        .contains("at: timestamptz", "day: date");
  }

  @Test
  void onlyAnIdOfTheRecordItselfRemovesCopies() throws IOException {
    assertThat(init(json("user_id url", "7 /a; 8 /b; 7 /a"))).doesNotContain("dedupe-by");
    assertThat(settings(init(json("invoice_id amount", "1 5; 2 5; 1 5"))))
        .doesNotContain("ingest:");
    assertThat(init("{'id':1,'n':1}", "{'id':1.0,'n':2}", "{'id':1,'n':1}"))
        .doesNotContain("dedupe-by");
  }

  @Test
  void aKafkaKeyIsEvidenceOnlyBesideATombstone() throws IOException {
    List<String> lines = new ArrayList<>();
    for (String value : json("user_id name", "u a; u b")) {
      lines.add(Json.text(Map.of("key", "u", "value", value)));
    }
    assertThat(settings(initWithKeys(lines))).contains("job: ingest");

    lines.add("{\"key\": \"u\", \"value\": null}");
    assertThat(settings(initWithKeys(lines)))
        .contains("job: upsert", "key: [user_id]", "order-by: [_kafka_offset]");
  }

  @ParameterizedTest
  @CsvSource({
    "orders/orders, job: upsert, order-by: [revision]",
    "clicks/clicks, job: ingest, dedupe-by: [click_id]",
    "customers/changes, job: upsert, key: [customer_id]",
    "driver-locations/locations, job: ingest, column: seen_at"
  })
  void theExamplesGiveSensibleFiles(String name, String job, String setting) throws IOException {
    Path sample = Path.of("..", "examples", name + ".jsonl");
    String yaml = cli().run("init", sample).exits(0).out();

    assertThat(settings(yaml)).contains(job, setting);
    check(yaml, sample).exits(0);
  }

  private String initWithKeys(List<String> lines) throws IOException {
    Path sample = write(String.join("\n", lines));
    String yaml = cli().run("init", sample, "--envelope").exits(0).out();
    check(yaml, sample, "--envelope").exits(0);
    return yaml;
  }

  private static String[] json(String fields, String records) {
    String[] names = fields.split(" +", -1);
    return Stream.of(records.split("; ", -1))
        .map(
            record -> {
              String[] values = record.split(" ", -1);
              Map<String, Object> object = new LinkedHashMap<>();
              for (int i = 0; i < names.length; i++) {
                String value =
                    values[i]
                        .replace("T0", "1970-01-01T00:00:00Z")
                        .replaceFirst("^T(\\d)", "2024-03-02T09:0$1:00Z");
                object.put(
                    names[i], value.matches("-?\\d+|true|false|null") ? Json.parse(value) : value);
              }
              return Json.text(object);
            })
        .toArray(String[]::new);
  }
}
