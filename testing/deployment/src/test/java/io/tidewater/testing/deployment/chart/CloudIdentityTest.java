package io.tidewater.testing.deployment.chart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Tools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Flink's real S3 plugin with the chart's options, against a stand-in for AWS on loopback. */
class CloudIdentityTest {
  private static final String TOKEN = "the-service-accounts-token";

  private static final String FROM_STS =
      """
      <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
        <AccessKeyId>OF-THE-WEB-IDENTITY</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
        <SessionToken>t</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration>
      </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>
      """;

  private static final String FROM_THE_NODE =
      """
      {"AccessKeyId": "OF-THE-NODE", "SecretAccessKey": "s", "Token": "t", "Expiration": "2099-01-01T00:00:00Z"}
      """;

  @TempDir Path folder;
  private final List<String> signatures = new CopyOnWriteArrayList<>();
  private HttpServer aws;
  private String address;

  @BeforeEach
  void start() throws IOException {
    aws = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    aws.createContext("/", this::answer);
    aws.start();
    address = "http://127.0.0.1:" + aws.getAddress().getPort();
  }

  @AfterEach
  void stop() {
    aws.stop(0);
  }

  @Test
  void aWebIdentityBeatsTheNodesRole() throws IOException {
    probe(
        Map.of(
            "AWS_ROLE_ARN",
            "arn:aws:iam::123456789012:role/orders",
            "AWS_WEB_IDENTITY_TOKEN_FILE",
            Files.writeString(folder.resolve("token"), TOKEN).toString()));

    assertThat(signatures).isNotEmpty().allMatch(each -> each.contains("=OF-THE-WEB-IDENTITY/"));
  }

  @Test
  void aPodWithoutOneStillGetsTheNodesRole() throws IOException {
    probe(Map.of());

    assertThat(signatures).isNotEmpty().allMatch(each -> each.contains("=OF-THE-NODE/"));
  }

  @Test
  void aProviderInTheValuesIsTheOnlyOne() {
    String option = "fs.s3a.aws.credentials.provider";
    Job live =
        Chart.render("minimal", "flinkConfiguration." + option + "=com.example.Own").job("live");

    assertThat(live.options().keySet())
        .filteredOn(name -> name.endsWith("credentials.provider"))
        .containsExactly(option);
  }

  private void probe(Map<String, String> identity) throws IOException {
    Path handlers = Files.createDirectories(folder.resolve("com/amazonaws/global/handlers"));
    Files.writeString(handlers.resolve("request.handler2s"), "Probe\n");
    Path probe = folder.resolve("Probe.java");
    try (var source = getClass().getResourceAsStream("/web-identity/Probe.java")) {
      Files.copy(source, probe);
    }
    Job live =
        Chart.render("minimal", "storage.s3.endpoint=" + address, "storage.s3.pathStyleAccess=true")
            .job("live");
    new Shell(folder)
        .with(identity)
        .with("AWS_REGION", "eu-north-1")
        .with("AWS_CONTAINER_CREDENTIALS_FULL_URI", address + "/node")
        .with(Map.of("AWS_ACCESS_KEY_ID", "", "AWS_SECRET_ACCESS_KEY", ""))
        .check(
            Path.of(System.getProperty("java.home"), "bin", "java"),
            List.of(Shell.QUICK_START.split(" ", -1)),
            "-Daws=" + address,
            "-Duser.home=" + folder,
            // No name resolves, so nothing can leave this machine.
            "-Djdk.net.hosts.file=" + Files.createFile(folder.resolve("hosts")),
            "-cp",
            "%s:%s/lib/*:%2$s/plugins/s3-fs-hadoop/*".formatted(folder, Tools.flink()),
            probe,
            live.options().entrySet());
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String request = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      String answer = "";
      if (exchange.getRequestURI().getPath().equals("/node")) {
        answer = FROM_THE_NODE;
      } else if (request.contains("WebIdentityToken=" + TOKEN)) {
        answer = FROM_STS;
      } else {
        signatures.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
      }
      exchange.sendResponseHeaders(200, answer.isEmpty() ? -1 : answer.length());
      exchange.getResponseBody().write(answer.getBytes(UTF_8));
    }
  }
}
