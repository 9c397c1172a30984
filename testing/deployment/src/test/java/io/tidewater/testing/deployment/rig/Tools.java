package io.tidewater.testing.deployment.rig;

import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The programs that {@code .ci/install} puts under {@code TIDEWATER_TOOLS}, or else {@code
 * .ci/tools}. Asking for a missing one skips the test, or fails it if {@code CI} is true.
 */
public final class Tools {
  private Tools() {}

  /** A FLINK_HOME. */
  public static Path flink() {
    return find("flink/bin/flink").getParent().getParent();
  }

  public static Path weed() {
    return find("seaweedfs/bin/weed");
  }

  public static Path helm() {
    return find("kubernetes/bin/helm");
  }

  public static Path kubectl() {
    return find("kubernetes/bin/kubectl");
  }

  public static Path apiServer() {
    return find("kubernetes/bin/kube-apiserver");
  }

  public static Path etcd() {
    return find("kubernetes/bin/etcd");
  }

  public static Path promtool() {
    return find("prometheus/bin/promtool");
  }

  /** The folder with PostgreSQL's programs. */
  public static Path postgresql() {
    String named = System.getenv("TIDEWATER_POSTGRES_BIN");
    return named != null ? Path.of(named) : find("postgresql/bin/postgres").getParent();
  }

  /** A file or folder, by its path under the tools' folder. */
  public static Path find(String path) {
    String folder = System.getenv().getOrDefault("TIDEWATER_TOOLS", ".ci/tools");
    Path tool = Artifacts.checkout().resolve(folder).resolve(path);
    if (!Files.exists(tool)) {
      String reason = tool + " is missing. Run .ci/install.";
      if ("true".equals(System.getenv("CI"))) {
        throw new AssertionError(reason);
      }
      abort(reason);
    }
    return tool;
  }
}
