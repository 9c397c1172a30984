package io.tidewater.testing.deployment.chart;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Child;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Ports;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** A real Kubernetes API server with RBAC. It has no controllers, so no pod runs by itself. */
final class ApiServer implements AutoCloseable {
  private final Path folder;
  private final int port = Ports.free();
  private final Shell shell;
  private final Child etcd;
  private final Child server;

  ApiServer(Path folder) throws IOException, GeneralSecurityException {
    this.folder = Files.createDirectories(folder);
    String token = UUID.randomUUID().toString();
    shell =
        new Shell(folder)
            .withPath(Tools.apiServer().getParent())
            .with("HOME", folder)
            .with("KUBECONFIG", kubeconfig("admin", token));
    String store = "http://127.0.0.1:" + Ports.free();
    etcd =
        shell.start(
            folder.resolve("etcd.log"),
            Tools.etcd(),
            "--data-dir=etcd",
            "--listen-client-urls=" + store,
            "--advertise-client-urls=" + store,
            "--listen-peer-urls=http://127.0.0.1:" + Ports.free());
    Files.writeString(folder.resolve("tokens.csv"), token + ",admin,admin,system:masters\n");
    writeSigningKey(folder.resolve("signing.key"));
    server =
        shell.start(
            folder.resolve("server.log"),
            Tools.apiServer(),
            "--etcd-servers=" + store,
            // With this old etcd, the cache refuses the watch that Flink keeps on its pods.
            "--watch-cache=false",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--secure-port=" + port,
            "--endpoint-reconciler-type=none",
            "--cert-dir=certificates",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--service-account-issuer=tests",
            "--service-account-key-file=signing.key",
            "--service-account-signing-key-file=signing.key");
    server.await(
        "the API server",
        () ->
            server.log().contains("Serving securely")
                && kubectl("get", "--raw=/readyz").exit() == 0);
  }

  /** The operator's CRDs. The test is skipped without them. */
  static Path operatorCrds() {
    Path crds =
        Artifacts.checkout()
            .resolve(System.getenv().getOrDefault("TIDEWATER_DATA", "../shared/data"))
            .resolve("operator-crds");
    assumeTrue(Files.isDirectory(crds), "Set TIDEWATER_DATA to the folder with operator-crds/.");
    return crds;
  }

  /** Adds the operator's CRDs, and stand-ins for the Prometheus Operator's that take any field. */
  void addCrds(Path operatorCrds) throws IOException {
    kubectl("create", "-f", operatorCrds).ok();
    for (String kind : List.of("PodMonitor", "PrometheusRule")) {
      create(
              "default",
              """
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: %2$s.monitoring.coreos.com}
          spec:
            group: monitoring.coreos.com
            scope: Namespaced
            names: {kind: %1$s, plural: %2$s}
            versions:
              - name: v1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
          """
                  .formatted(kind, kind.toLowerCase(Locale.ROOT) + "s"))
          .ok();
    }
    kubectl("wait", "--for=condition=Established", "crd", "--all").ok();
  }

  /** A shell in which {@code helm} and {@code kubectl} are the administrator's. */
  Shell shell() {
    return shell;
  }

  Shell.Result kubectl(Object... arguments) {
    return shell.run(Tools.kubectl(), List.of(arguments));
  }

  Shell.Result create(String namespace, String manifests, Object... options) throws IOException {
    Path file = Files.writeString(Files.createTempFile(folder, "manifests", ".yaml"), manifests);
    return shell.run(Tools.kubectl(), "create", "-n", namespace, "-f", file, List.of(options));
  }

  /** Kinds are parted by commas. */
  Manifests list(String namespace, String kinds, Object... options) {
    String listed =
        shell.check(Tools.kubectl(), "get", kinds, "-n", namespace, "-o", "json", List.of(options));
    return new Manifests(Json.read(listed).get("items").valueStream().toList());
  }

  /** A file with which a client acts as a service account. */
  Path kubeconfigOf(String namespace, String account) throws IOException {
    return kubeconfig(
        account, kubectl("create", "token", account, "-n", namespace).ok().out().strip());
  }

  @Override
  public void close() {
    server.close();
    etcd.close();
  }

  private Path kubeconfig(String user, String token) throws IOException {
    return Files.writeString(
        folder.resolve(user + ".kubeconfig"),
        """
        apiVersion: v1
        kind: Config
        clusters: [{name: tests, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s"}}]
        users: [{name: tests, user: {token: "%s"}}]
        contexts: [{name: tests, context: {cluster: tests, user: tests}}]
        current-context: tests
        """
            .formatted(port, folder.resolve("certificates/apiserver.crt"), token));
  }

  private static void writeSigningKey(Path file) throws IOException, GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(2048);
    String key =
        Base64.getMimeEncoder()
            .encodeToString(generator.generateKeyPair().getPrivate().getEncoded());
    Files.writeString(
        file, "-----BEGIN PRIVATE KEY-----\n" + key + "\n-----END PRIVATE KEY-----\n");
  }
}
