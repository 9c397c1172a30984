package io.tidewater.testing.deployment.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.aws.s3.S3FileIO;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/** An S3 server (SeaweedFS) with one bucket, which demands its keys. */
public final class ObjectStore implements AutoCloseable {
  public static final String BUCKET = "lake";
  public static final String REGION = "us-east-1";
  public static final String ACCESS_KEY = "rig-access-key";
  public static final String SECRET_KEY = "rig-s3-7f3a9c1e5b";

  private final int port = Ports.free();
  private final Path folder;
  private final List<String> command = new ArrayList<>();
  private final S3FileIO io = new S3FileIO();
  private Child server;

  public static ObjectStore start(Path folder) throws IOException {
    return start(folder, Map.of());
  }

  /** Starts a store that also accepts these access keys, each with its secret key. */
  public static ObjectStore start(Path folder, Map<String, String> moreKeys) throws IOException {
    return new ObjectStore(folder, moreKeys);
  }

  private ObjectStore(Path folder, Map<String, String> moreKeys) throws IOException {
    this.folder = Files.createDirectories(folder);
    command.addAll(List.of(Tools.weed().toString(), "-logtostderr", "server", "-dir=" + folder));
    command.addAll(List.of("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"));
    command.addAll(List.of("-master.volumeSizeLimitMB=256", "-volume.max=32"));
    command.addAll(List.of("-volume.minFreeSpace=0", "-master.electionTimeout=1s"));
    command.addAll(List.of("-filer", "-s3", "-s3.port=" + port, "-s3.port.iceberg=0"));
    command.add("-s3.config=" + writeIdentities(moreKeys));
    for (String part : List.of("master", "volume", "filer")) {
      command.add("-" + part + ".port=" + Ports.free());
      command.add("-" + part + ".port.grpc=" + Ports.free());
    }
    command.add("-s3.port.grpc=" + Ports.free());
    io.initialize(propertiesWithKeys());
    server = launch();
  }

  public String endpoint() {
    return "http://127.0.0.1:" + port;
  }

  /** Catalog properties for S3FileIO. They leave the keys to {@link #environment}. */
  public Map<String, String> properties() {
    return Map.of(
        "io-impl",
        S3FileIO.class.getName(),
        "s3.endpoint",
        endpoint(),
        "s3.path-style-access",
        "true",
        "client.region",
        REGION);
  }

  public Map<String, String> propertiesWithKeys() {
    Map<String, String> all = new HashMap<>(properties());
    all.put("s3.access-key-id", ACCESS_KEY);
    all.put("s3.secret-access-key", SECRET_KEY);
    return all;
  }

  /** The variables from which AWS's clients take the keys. */
  public Map<String, String> environment() {
    return Map.of(
        "AWS_ACCESS_KEY_ID", ACCESS_KEY, "AWS_SECRET_ACCESS_KEY", SECRET_KEY, "AWS_REGION", REGION);
  }

  /** Options for Flink's own {@code s3://} paths. They leave the keys to {@link #environment}. */
  public Map<String, String> flinkOptions() {
    return Map.of(
        "s3.endpoint", endpoint(), "s3.endpoint.region", REGION, "s3.path.style.access", "true");
  }

  /** A shared client, which the store closes. */
  public S3Client client() {
    return io.client();
  }

  /** The bucket's keys that begin with a prefix. */
  public List<String> list(String prefix) {
    return client()
        .listObjectsV2Paginator(list -> list.bucket(BUCKET).prefix(prefix))
        .contents()
        .stream()
        .map(S3Object::key)
        .toList();
  }

  /** Deletes the bucket's keys that begin with a prefix. */
  public void delete(String prefix) {
    list(prefix).forEach(key -> client().deleteObject(delete -> delete.bucket(BUCKET).key(key)));
  }

  /** Kills the server. Its objects stay. */
  public void cut() {
    server.close();
  }

  public void bringBack() {
    server = launch();
  }

  @Override
  public void close() {
    io.close();
    server.close();
  }

  private Child launch() {
    Child started = new Shell(folder).start(folder.resolve("log"), command);
    started.await("S3 to take an object", this::takesAnObject);
    return started;
  }

  private boolean takesAnObject() {
    if (client().listBuckets().buckets().isEmpty()) {
      client().createBucket(create -> create.bucket(BUCKET));
    }
    client().putObject(put -> put.bucket(BUCKET).key("ready"), RequestBody.fromString("yes"));
    return true;
  }

  private Path writeIdentities(Map<String, String> moreKeys) throws IOException {
    Map<String, String> keys = new HashMap<>(moreKeys);
    keys.put(ACCESS_KEY, SECRET_KEY);
    List<Object> identities = new ArrayList<>();
    keys.forEach(
        (access, secret) ->
            identities.add(
                Map.of(
                    "name", access,
                    "credentials", List.of(Map.of("accessKey", access, "secretKey", secret)),
                    "actions", List.of("Admin", "Read", "Write", "List", "Tagging"))));
    return Files.writeString(
        folder.resolve("identities.json"), Json.write(Map.of("identities", identities)));
  }
}
