package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalsTest {
  private static final String SECRET = "hunter2";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      live: {paralelism: 2}                                  | 'paralelism' not allowed
      live: {taskManager: {memroy: 2Gi}}                     | 'memroy' not allowed
      live: {upgradeMode: latest}                            | /live/upgradeMode
      taskManager: {memory: 2G}                              | /taskManager/memory
      erase: {values: [o-1]}                                 | 'values' not allowed
      pipeline: ""                                           | pipeline is required
      pipeline: {name: orders}                               | pipeline must be text
      pipeline: "a: b\\nc: d: hunter2"                       | at line 2
      pipeline: "catalog: {type: rest}"                      | must name source.brokers
      pipeline: "source: {brokers: b}"                       | must have a catalog
      image: {repository: ""}                                | image.repository is required
      storage: {path: ""}                                    | storage.path is required
      storage: {path: "file:///state"}                       | lost with the pod
      live: {parallelism: 721}                               | live.parallelism is above maxParallelism
      live: {redeployNonce: 1}                               | needs live.fromSavepoint
      live: {autoscaler: {enabled: true, minParallelism: 13}} | minParallelism is above
      live: {autoscaler: {enabled: true, maxParallelism: 721}} | is above maxParallelism
      {live: {state: suspended}, savepoints: {take: now}}    | needs a running job
      repair: {enabled: true, taskManager: {memory: 1Gi}}    | repair job must be at least 1536Mi
      erase: {enabled: true, valuesSecret: s}                | erase.column is required
      erase: {enabled: true, column: c}                      | erase.valuesSecret is required
      {erase: {enabled: true, column: c, valuesSecret: s}, envFrom: []} | need TIDEWATER_SECRET
      serviceAccount: {create: false}                        | name yours
      pod: {labels: {app: mine}}                             | may not set app
      flinkConfiguration: {kubernetes.cluster-id: x}         | the operator sets it
      flinkConfiguration: {kubernetes: {namespace: x}}       | the operator sets it
      live: {flinkConfiguration: {high-availability.cluster-id: x}} | the operator sets it
      flinkConfiguration: {execution.state-recovery.path: x} | use live.fromSavepoint
      flinkConfiguration: {kubernetes.operator.job.restart.failed: true} | restarted for ever
      flinkConfiguration: {s3.secret-key: hunter2}           | a secret in s3.secret-key
      flinkConfiguration: {s3.secret-key: "${KEY}"}          | a secret in s3.secret-key
      repair: {enabled: true, flinkConfiguration: {env.java.opts.all: -Dx.password=hunter2}} | a secret in env.java.opts.all
      env: [{name: TIDEWATER_SECRET, value: hunter2}]        | a secret in TIDEWATER_SECRET
      env: [{name: AWS_SECRET_ACCESS_KEY, value: hunter2}]   | a secret in AWS_SECRET_ACCESS_KEY
      env: [{name: URL, value: "https://me:hunter2@host"}]   | a secret in URL
      storage: {path: "s3://key:hunter2@lake/flink"}         | storage.path holds a secret
      """)
  void badValuesAreRefused(String values, String message) throws IOException {
    assertRefused(template(values), message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      credential: me:hunter2                                 | catalog.credential
      credential: ${ID}:hunter2                              | catalog.credential
      token: ${TOKEN:-hunter2}                               | catalog.token
      token: $${hunter2}                                     | catalog.token
      jdbc.password: 123456                                  | catalog.jdbc.password
      s3: {secret-access-key: hunter2}                       | catalog.s3.secret-access-key
      header.Authorization: Bearer hunter2                   | catalog.header.Authorization
      warehouse: jdbc:postgresql://h/d?password=hunter2      | catalog.warehouse
      warehouse: https://me:hunter2@host                     | catalog.warehouse
      sasl.jaas.config: Module required password="hunter2";  | catalog.sasl.jaas.config
      token: ${PLAIN}                                        | PLAIN, which the pipeline uses in catalog.token
      """)
  void aSecretInThePipelineIsRefused(String property, String place) throws IOException {
    assertRefused(templateWithMore("  " + property), "holds a secret in " + place);
  }

  @Test
  void referencesAndHarmlessPropertiesAreNot() throws IOException {
    templateWithMore(
            """
          credential: ${PLAIN}:${CLIENT_SECRET}
          token: ${file:/etc/tidewater/secrets/catalog/token}
          jdbc.password: ${PASSWORD:-}
          header.Authorization: Bearer ${TOKEN}
          sasl.jaas.config: Module required username="me" password="${PASSWORD}";
          warehouse: https://me:${PASSWORD}@host:8443/a?password=${PASSWORD}
          token-refresh-enabled: true
          oauth2-server-uri: https://host:8443/token
          client.credentials-provider: com.example.Provider
        """)
        .ok();
  }

  @Test
  void thePipelineMayNotBeatAValue() throws IOException {
    assertRefused(templateWithMore("flink: {parallelism: {default: 3}}"), "use live.parallelism");
  }

  @Test
  void lateEventsThatAreHeldNeedRepair() {
    for (String example : List.of("rollup", "production")) {
      assertRefused(
          Chart.template("orders", "-f", Chart.example(example), Chart.set("repair.enabled=false")),
          "would never reach the table");
    }
  }

  private static void assertRefused(Shell.Result result, String message) {
    assertThat(result.exit()).isNotZero();
    assertThat(result.all()).contains(message).doesNotContain(SECRET);
  }

  /** The example's pipeline ends in its catalog block. */
  private Shell.Result templateWithMore(String lines) throws IOException {
    return template(
        Json.write(
            Map.of(
                "pipeline",
                Chart.pipelineOf("minimal") + lines,
                "env",
                List.of(Map.of("name", "PLAIN", "value", SECRET)))));
  }

  private Shell.Result template(String values) throws IOException {
    Path file = Files.writeString(folder.resolve("values.yaml"), values);
    return Chart.template("orders", "-f", Chart.example("minimal"), "-f", file);
  }
}
