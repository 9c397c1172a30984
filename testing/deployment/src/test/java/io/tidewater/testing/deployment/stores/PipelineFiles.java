package io.tidewater.testing.deployment.stores;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Artifacts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Pipelines whose connections are the blocks of {@code docs/stores.md}. */
record PipelineFiles(Stores stores) {
  private static final String UPSERT =
      """
      name: %1$s
      job: upsert
      columns:
        order_id: string
        revision: long
        status: string
        amount: decimal(12,2)
        city: string
        updated_at: timestamptz
      event-time:
        column: updated_at
      upsert:
        key: [order_id]
        order-by: [revision]
        delete-when: {field: status, equals: cancelled}
      table:
        name: shop.%1$s
      """;

  /** From Kafka with SASL and TLS into a catalog on PostgreSQL, with a tokenised column. */
  String payments() throws IOException {
    return UPSERT.formatted("payments")
        + block("Kafka with SASL and TLS")
        + block("A JDBC catalog on PostgreSQL")
        + "privacy: {tokenize: [city]}\ncheckpoint-interval: 2s\n";
  }

  /** Into the REST catalog, with upkeep that soon has work. */
  String orders() throws IOException {
    return UPSERT.formatted("orders")
        + "source: {topics: [orders], brokers: '%s'}\n".formatted(stores.broker.address())
        + block("A REST catalog")
        + "maintenance: {keep-snapshots: 5s, interval: 3s}\ncheckpoint-interval: 2s\n";
  }

  Path write(String name, String text) throws IOException {
    return Files.writeString(stores.folder.resolve(name + ".yaml"), text);
  }

  private String block(String heading) throws IOException {
    String page = Files.readString(Artifacts.checkout().resolve("docs/stores.md"));
    assertThat(page).contains("\n## " + heading + "\n");
    int fence = page.indexOf("```yaml\n", page.indexOf("\n## " + heading + "\n"));
    String block =
        page.substring(page.indexOf('\n', fence) + 1, page.indexOf("```\n", fence))
            .replace("https://catalog.example.com", stores.catalog.uri())
            .replace("https://s3.example.com", stores.store.endpoint())
            .replace("db.example.com:5432", stores.postgres.address())
            .replace("kafka.example.com:9093", stores.broker.securedAddress())
            .replace("/secrets/", stores.secretFiles + "/");
    assertThat(block).doesNotContain("example.com");
    return block;
  }
}
