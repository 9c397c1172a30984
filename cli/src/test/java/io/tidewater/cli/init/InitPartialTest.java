package io.tidewater.cli.init;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class InitPartialTest extends InitCase {
  private static final List<String> STEPS =
      List.of(
          "'amount':5,'city':'Oslo'", "'paid':true,'card':'visa'", "'carrier':'dhl','weight':2");

  @Test
  void versionsThatTradeTheirFieldsArePartialUpdates() throws IOException {
    assertThat(
            settings(
                init(version(2, STEPS.get(1)), version(1, STEPS.get(0)), version(3, STEPS.get(2)))))
        .containsSubsequence(
            "job: upsert", "key: [order_id]", "order-by: [revision]", "partial: true");
    assertThat(
            settings(
                init(
                    version(1, "'amount':5,'city':'Oslo','status':'new'"),
                    version(2, "'status':'paid'"))))
        .contains("partial: true");
  }

  @Test
  void aFieldThatIsLeftOutOrNulledIsNoEvidence() throws IOException {
    assertThat(init(version(1, "'status':'new','note':'x'"), version(2, "'status':'paid'")))
        .contains("job: upsert")
        .doesNotContain("partial");
    assertThat(init(version(1, "'amount':5,'paid':null"), version(2, "'amount':null,'paid':true")))
        .contains("job: upsert")
        .doesNotContain("partial");
  }

  @Test
  void topicsThatUpdateTheSameRowsGetOneTable() throws IOException {
    List<String> topics = List.of("placed", "payments", "shipments");
    Path sample =
        write(
            IntStream.range(0, 3)
                .mapToObj(
                    i ->
                        Json.text(
                            Map.of(
                                "topic",
                                topics.get(i),
                                "value",
                                version(i + 1, STEPS.get(i)).replace('\'', '"'))))
                .collect(Collectors.joining("\n")));

    String yaml = cli().run("init", sample, "--envelope").exits(0).out();

    assertThat(settings(yaml))
        .contains("topics: [placed, payments, shipments]", "partial: true")
        .doesNotContain("tables:");
    assertThat(check(yaml, sample, "--envelope").exits(0).lines().get(1))
        .contains("\"absent\":[\"amount\",\"city\",\"carrier\",\"weight\",\"_extra\"]");
  }

  private static String version(int revision, String fields) {
    return "{'order_id':'o','revision':%d,'at':'2026-03-02T10:0%<d:00Z',%s}"
        .formatted(revision, fields);
  }
}
