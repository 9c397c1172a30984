package io.tidewater.testing.deployment.stores;

import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.tidewater.testing.deployment.rig.Broker;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** A broker whose secured listener demands TLS, SCRAM and ACLs. The other one is open. */
final class SecuredKafka {
  private static final String LISTENER = "listener.name.secured.";
  private static final String KEY_PASSWORD = "only-the-broker";

  private SecuredKafka() {}

  /** Starts it with a new certificate, and writes a trust store that has that. */
  static Broker start(Path folder, Path trustStore, String trustPassword) throws Exception {
    Path keys = Files.createDirectories(folder).resolve("keys.p12");
    new Shell(folder)
        .check(
            Path.of(System.getProperty("java.home"), "bin/keytool"),
            List.of(
                "-J-XX:TieredStopAtLevel=1", "-genkeypair", "-alias", "broker", "-keyalg", "EC"),
            List.of("-dname", "CN=broker", "-ext", "san=ip:127.0.0.1"),
            List.of("-keystore", keys, "-storepass", KEY_PASSWORD));
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    trusted.setCertificateEntry(
        "broker",
        KeyStore.getInstance(keys.toFile(), KEY_PASSWORD.toCharArray()).getCertificate("broker"));
    try (OutputStream out = Files.newOutputStream(trustStore)) {
      trusted.store(out, trustPassword.toCharArray());
    }
    return Broker.start(
        folder.resolve("data"),
        "SASL_SSL",
        Map.of(
            LISTENER + "ssl.keystore.location",
            keys.toString(),
            LISTENER + "ssl.keystore.password",
            KEY_PASSWORD,
            LISTENER + "sasl.enabled.mechanisms",
            "SCRAM-SHA-512",
            LISTENER + "scram-sha-512.sasl.jaas.config",
            "org.apache.kafka.common.security.scram.ScramLoginModule required;",
            "authorizer.class.name",
            "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users",
            "User:ANONYMOUS"));
  }

  /** Adds the user {@code tidewater}, with just what the docs ask for a pipeline and its topic. */
  static void admit(Broker broker, String name, String password) throws Exception {
    var scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
    broker
        .admin()
        .alterUserScramCredentials(
            List.of(new UserScramCredentialUpsertion("tidewater", scram, password)))
        .all()
        .get();
    List<AclBinding> rights =
        new ArrayList<>(allow(ResourceType.TOPIC, name, READ, DESCRIBE_CONFIGS));
    for (String side : List.of(".dead", ".repair")) {
      rights.addAll(allow(ResourceType.TOPIC, name + side, READ, WRITE, DESCRIBE_CONFIGS, CREATE));
    }
    rights.addAll(allow(ResourceType.GROUP, "tidewater-" + name, READ));
    broker.admin().createAcls(rights).all().get();
  }

  private static List<AclBinding> allow(
      ResourceType type, String name, AclOperation... operations) {
    return Stream.of(operations)
        .map(
            operation ->
                new AccessControlEntry("User:tidewater", "*", operation, AclPermissionType.ALLOW))
        .map(entry -> new AclBinding(new ResourcePattern(type, name, PatternType.LITERAL), entry))
        .toList();
  }
}
