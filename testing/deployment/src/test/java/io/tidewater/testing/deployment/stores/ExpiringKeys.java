package io.tidewater.testing.deployment.stores;

import io.tidewater.testing.deployment.rig.ObjectStore;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.credentials.ImmutableCredential;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;

/** Numbered S3 keys, of which a catalog hands out the next every few seconds. */
final class ExpiringKeys {
  static final String PREFIX = "vended-";

  private static final long STEP = Duration.ofSeconds(3).toMillis();
  private static final long LIFE = Duration.ofSeconds(30).toMillis();
  private static final int COUNT = 400;

  private final long start = System.currentTimeMillis();
  private final String secret;

  ExpiringKeys(String secret) {
    this.secret = secret;
  }

  /** For the store, which knows nothing of their expiry. */
  Map<String, String> all() {
    return IntStream.range(0, COUNT)
        .boxed()
        .collect(Collectors.toMap(number -> PREFIX + number, number -> secret));
  }

  int newest() {
    return (int) ((System.currentTimeMillis() - start) / STEP);
  }

  boolean hasExpired(int number) {
    return System.currentTimeMillis() > expiry(number);
  }

  /** The properties with which S3FileIO uses a key at that endpoint. */
  Map<String, String> properties(int number, String endpoint) {
    return Map.of(
        "s3.endpoint",
        endpoint,
        "s3.path-style-access",
        "true",
        "client.region",
        ObjectStore.REGION,
        "s3.access-key-id",
        PREFIX + number,
        "s3.secret-access-key",
        secret,
        "s3.session-token-expires-at-ms",
        Long.toString(expiry(number)));
  }

  /** Answers with a key for the table's folder, and names no endpoint for renewing it. */
  RESTCatalogAdapter vendedBy(Catalog catalog, String endpoint) {
    return new RESTCatalogAdapter(catalog) {
      @Override
      protected <T extends RESTResponse> T execute(
          HTTPRequest request,
          Class<T> type,
          Consumer<ErrorResponse> errors,
          Consumer<Map<String, String>> headers) {
        T answer = super.execute(request, type, errors, headers);
        if (!(answer instanceof LoadTableResponse table)) {
          return answer;
        }
        return type.cast(
            LoadTableResponse.builder()
                .withTableMetadata(table.tableMetadata())
                .addConfig("s3.endpoint", endpoint)
                .addCredential(
                    ImmutableCredential.builder()
                        .prefix(table.tableMetadata().location())
                        .putAllConfig(properties(newest(), endpoint))
                        .build())
                .build());
      }
    };
  }

  private long expiry(int number) {
    return start + number * STEP + LIFE;
  }
}
