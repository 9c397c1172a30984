package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.with;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.yaml.connections.HashSecret;
import io.tidewater.jobs.pipeline.yaml.connections.ReferredConnections;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.operators.avro.RegistryAccess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Secrets in files, and what of them a job for a cluster holds. */
class SecretsFileTest {
  private static final String SECRET = "hunter2";

  @TempDir Path directory;

  @Test
  void aFileGivesItsTextWithoutItsLastLineEnd() throws IOException {
    Path file =
        write(
            directory,
            with(
                "catalog: {a: 'x%sy', b: '%s', c: '${file:-none}'}"
                    .formatted(inFile("a", "one\n${TWO}\r\n"), inFile("b", " b \n\n"))));

    assertThat(PipelineFile.read(file, Map.of()).pipeline().catalog())
        .isEqualTo(Map.of("a", "xone\n${TWO}y", "b", " b \n", "c", "none"));
  }

  @Test
  void aFileThatCannotServeIsOneProblem() throws IOException {
    Files.write(directory.resolve("binary"), new byte[] {(byte) 0xff});
    Files.write(directory.resolve("large"), new byte[(1 << 20) + 1]);

    Map.of(
            "absent",
            "does not exist",
            "binary",
            "not UTF-8",
            "large",
            "larger than 1 MB",
            ".",
            "cannot be read")
        .forEach(
            (name, cause) ->
                assertOnly(
                    problems(
                        directory,
                        with("catalog: {token: '${file:%s}'}".formatted(directory.resolve(name)))),
                    8,
                    cause,
                    "check the path"));
  }

  @Test
  void theHashSecretMayBeInAFile() throws IOException {
    Path file = write(directory, with());
    String secret = Files.writeString(directory.resolve("secret"), SECRET + "\n").toString();

    assertThat(PipelineFile.read(file, Map.of("TIDEWATER_SECRET_FILE", secret)).pipeline().secret())
        .isEqualTo(SECRET);
    assertOnly(
        problems(file, Map.of("TIDEWATER_SECRET_FILE", secret, "TIDEWATER_SECRET", "x")),
        0,
        "both set",
        "either");
    assertOnly(
        problems(file, Map.of("TIDEWATER_SECRET_FILE", secret + "s")),
        0,
        "does not exist",
        "either");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "catalog: {type: rest, token: '%s'}",
        "catalog: {type: rest, header.X-Never-Heard-Of: 'Basic %s'}",
        "catalog: {s3.access-key-id: '%s'}",
        "catalog: {uri: 'jdbc:postgresql://db/x?password=%s'}",
        "catalog: {uri: 'https://me:%s@catalog'}",
        "source: {topics: a, properties: {sasl: {jaas.config: 'Module required password=\"%s\";'}}}",
        "source: {topics: a, format: avro, schema-registry: 'https://me:%s@registry'}",
        "source: {topics: a, format: avro, schema-registry: {url: 'https://registry', basic.auth.user.info: 'me:%s'}}",
        "source: {topics: a, format: avro, schema-registry: {url: 'https://registry', token: '%s'}}",
        "source: {topics: a, format: avro, schema-registry: {url: 'https://registry', token-url: 'https://i/token', client-id: me, client-secret: '%s'}}"
      })
  void aClusterGetsOnlyTheNameOfASecretAndReadsItEachTime(String block) throws Exception {
    Path file =
        write(directory, with("catalog: {type: rest}", block.formatted(inFile("secret", SECRET))));
    byte[] sent =
        InstantiationUtil.serializeObject(
            PipelineFile.readForCluster(file).pipeline().connections());
    Connections received = InstantiationUtil.deserializeObject(sent, getClass().getClassLoader());

    assertThat(new String(sent, UTF_8)).doesNotContain(SECRET);
    assertThat(contents(received))
        .contains(SECRET)
        .isEqualTo(contents(PipelineFile.read(file, Map.of()).pipeline().connections()));

    inFile("secret", "replaced");
    assertThat(contents(received)).contains("replaced").doesNotContain(SECRET);

    Files.delete(directory.resolve("secret"));
    assertThatThrownBy(() -> contents(received))
        .hasMessageContainingAll("secret does not exist", "every JobManager and TaskManager");
  }

  @Test
  void onlyTheSubmitterNeedsWhatIsHarmless() throws IOException {
    Path file =
        write(
            directory,
            with(
                "catalog: {uri: '%1$s', s3.endpoint: '%1$s', token: '${UNSET:-}'}"
                    .formatted(inFile("address", "https://host:1/a"))));
    Connections connections = PipelineFile.readForCluster(file).pipeline().connections();
    Files.delete(directory.resolve("address"));

    assertThat(connections.catalog())
        .isEqualTo(
            Map.of("uri", "https://host:1/a", "s3.endpoint", "https://host:1/a", "token", ""));
  }

  @Test
  void aProcessWithAnotherHashSecretMakesNoTokens() {
    var submitted =
        new ReferredConnections(Map.of(), Map.of(), Map.of(), HashSecret.checkOf(SECRET));

    assertThatThrownBy(submitted::secret)
        .isInstanceOf(SuppressRestartsException.class)
        .cause()
        .hasMessageContainingAll("TIDEWATER_SECRET is not", "privacy.tokenize");
  }

  @Test
  void aSecretMayNotGoWhereOthersReadIt() {
    assertOnly(
        problems(
            directory,
            with(
                "table: {name: a.b, properties: {s3.secret-access-key: x, write.metadata.metrics.column.token: full}}")),
        7,
        "stored in the table",
        "under catalog");

    Path file =
        write(
            directory,
            with(
                "catalog: {type: rest}",
                "flink: {s3.secret-key: x, security.delegation.tokens.enabled: false}"));
    assertOnly(
        catchThrowableOfType(
                InvalidPipelineException.class, () -> PipelineFile.readForCluster(file))
            .problems(),
        9,
        "stored with the job",
        "cluster's own");
  }

  private String inFile(String name, String text) throws IOException {
    return "${file:" + Files.writeString(directory.resolve(name), text) + "}";
  }

  private static String contents(Connections connections) {
    RegistryAccess registry = connections.registry();
    return connections.catalog()
        + " "
        + connections.kafka()
        + (registry == null
            ? ""
            : registry.url()
                + registry.username()
                + registry.password()
                + registry.bearer().token()
                + registry.bearer().clientSecret());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "catalog: {token: hunter2}",
        "catalog: {token: '${UNSET:-hunter2}'}",
        "catalog: {credential: '%s:hunter2'}",
        "catalog: {uri: 'jdbc:postgresql://%s/x?password=hunter2'}",
        "catalog: {uri: 'https://me:hunter2@db'}",
        "catalog: {adls.sas-token.account: hunter2}",
        "catalog: {gcs.encryption-key: hunter2}",
        "catalog: {header.Authorization: Bearer hunter2}",
        "source: {topics: a, properties: {ssl.keystore.key: hunter2}}",
        "source: {topics: a, properties: {sasl.jaas.config: 'M required username=\"%s\" password=\"hunter2\";'}}",
        "source: {topics: a, properties: {sasl.jaas.config: 'M required clientSecret=hunter2;'}}",
        "source: {topics: a, format: avro, schema-registry: 'https://me:hunter2@registry'}",
        "source: {topics: a, format: avro, schema-registry: {url: 'https://registry', username: me, password: hunter2}}",
        "source: {topics: a, format: avro, schema-registry: {url: 'https://registry', bearer.auth.token: hunter2}}",
        "source: {topics: a, format: avro, schema-registry: {url: 'https://registry', token-url: 'https://i/token', client-id: me, client-secret: hunter2}}"
      })
  void aSecretInTheFileItselfIsRefusedForAClusterAlone(String block) throws IOException {
    Path file = write(directory, with("catalog: {type: rest}", block.formatted(inFile("a", "me"))));

    assertThatThrownBy(() -> PipelineFile.readForCluster(file))
        .isInstanceOf(InvalidPipelineException.class)
        .hasMessageContainingAll("stored with the job", "${NAME}")
        .hasMessageNotContaining(SECRET);
    assertThat(contents(PipelineFile.read(file, Map.of()).pipeline().connections()))
        .contains(SECRET);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "catalog: {credential: 'me:%s', header.Authorization: 'Bearer %1$s', token: ''}",
        "catalog: {s3.access-key-id: me, token-refresh-enabled: true, oauth2-server-uri: 'https://a/token'}",
        "source: {topics: a, properties: {sasl.jaas.config: 'M required useKeyTab=true storeKey=true keyTab=\"/k\";'}}"
      })
  void whatOnlyLooksLikeOneIsNotRefused(String block) throws Exception {
    Path file =
        write(directory, with("catalog: {type: rest}", block.formatted(inFile("a", SECRET))));

    assertThat(contents(PipelineFile.readForCluster(file).pipeline().connections()))
        .isEqualTo(contents(PipelineFile.read(file, Map.of()).pipeline().connections()));
  }
}
