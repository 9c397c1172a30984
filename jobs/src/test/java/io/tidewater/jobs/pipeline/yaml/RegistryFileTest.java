package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.read;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.values.Problem;
import io.tidewater.operators.avro.BearerAccess;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.RowShape;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RegistryFileTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{url: https://registry:8081/api, username: ann, password: 'p@s:s+/'}",
        "{url: https://registry:8081/api/, user: ann, password: 'p@s:s+/'}",
        "{url: https://registry:8081/api, basic.auth.user.info: 'ann:p@s:s+/', basic.auth.credentials.source: USER_INFO}",
        "{schema.registry.url: https://registry:8081/api, schema.registry.basic.auth.user.info: 'ann:p@s:s+/'}",
        "{url: 'https://ann:p%40s%3As+%2F@registry:8081/api', username: ''}",
        "'HTTPS://ann:p@s:s+/@registry:8081/api'"
      })
  void takesCredentialsInEverySpelling(String registry) {
    assertThat(source(registry).registry())
        .isEqualTo(
            new RegistryAccess("https://registry:8081/api", "ann", "p@s:s+/", "", "", "", ""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "truststore: t, truststore-password: u, keystore: k, keystore-password: l",
        "ssl.truststore.location: t, ssl.truststore.password: u, ssl.keystore.location: k, ssl.keystore.password: l"
      })
  void takesStores(String stores) {
    assertThat(source("{url: https://schema_registry, " + stores + "}").registry())
        .isEqualTo(new RegistryAccess("https://schema_registry", "", "", "t", "u", "k", "l"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "token-url: https://i/token/, client-id: a, client-secret: b, scope: c, logical-cluster: d, identity-pool: e",
        "bearer.auth.credentials.source: OAUTHBEARER, bearer.auth.issuer.endpoint.url: https://i/token/, bearer.auth.client.id: a, bearer.auth.client.secret: b, bearer.auth.scope: c, bearer.auth.logical.cluster: d, bearer.auth.identity.pool.id: e"
      })
  void takesAnOAuthClient(String client) {
    assertThat(source("{url: https://r, " + client + "}").registry().bearer())
        .isEqualTo(new BearerAccess("", "https://i/token/", "a", "b", "c", "d", "e"));
  }

  @Test
  void isThereOnlyForAvro() {
    Pipeline keys =
        read(directory, with("source: {topics: a, key-format: avro, schema-registry: http://r}"))
            .pipeline();
    Pipeline plain =
        read(directory, with("source: {topics: a, schema-registry: {url: '${URL:-}'}}")).pipeline();

    assertThat(keys.withBrokers("b:1").source().registry())
        .isEqualTo(RegistryAccess.at("http://r"));
    assertThat(keys.target().rows().deletes())
        .isEqualTo(new RowShape.Deletes(RowShape.KeyFormat.AVRO, null));
    assertThat(plain.source().registry()).isNull();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {} | Avro needs a registry | url:
      [http://a:hunter2@r] | must be a map | url:
      {username: a, password: hunter2} | has no url | url:
      {url: 'a:hunter2@r:8081'} | not one http or https address | https://
      {url: 'http://a:hunter2@r,http://a:hunter2@s'} | not one http | https://
      {url: 'http://r?password=hunter2'} | not one http | https://
      {url: 'http://r/hunter2^'} | not one http | https://
      {url: 'http://a:hunter2%@r'} | begins no escape | %25
      {url: 'http://hunter2@r'} | not user:password | username
      {url: 'http://a:hunter2@r', password: hunter2, user: a} | second time | keep one
      {url: http://r, user: a, username: b} | second time | keep one
      {url: http://r, basic.auth.user.info: hunter2} | not user:password | username
      {url: http://r, basic.auth.credentials.source: SASL_INHERIT} | USER_INFO | username
      {url: http://r, password: hunter2} | no username | give both
      {url: http://r, user: a, token: hunter2} | both username and token | keep one
      {url: http://r, client-secret: hunter2} | no token-url | give both
      {url: http://r, token-url: 'http://a:hunter2@i', client-id: a, client-secret: b} | without credentials | https://
      {url: http://r, bearer.auth.credentials.source: CUSTOM} | STATIC_TOKEN | token-url
      {url: http://r, keystore-password: hunter2} | no keystore | give both
      {url: http://r, user: a, password: [hunter2]} | not a list | quotes
      {url: http://r, user: a, password:hunter2} | not name: value | space
      {url: http://r, user: a, password: x,hunter2} | not name: value | comma
      {url: http://r, user: a, pasword: hunter2} | unknown option | did you mean 'password'
      """)
  void aMistakeNeverShowsThePassword(String registry, String cause, String suggestion) {
    List<Problem> problems = problems(directory, file(registry));

    assertOnly(problems, 3, cause, suggestion);
    assertThat(problems.toString()).doesNotContain("hunter2");
  }

  private Pipeline.Source source(String registry) {
    return read(directory, file(registry)).pipeline().source();
  }

  private static String file(String registry) {
    return with("source: {topics: a, format: avro, schema-registry: " + registry + "}");
  }
}
