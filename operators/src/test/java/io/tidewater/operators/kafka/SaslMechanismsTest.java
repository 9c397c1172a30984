package io.tidewater.operators.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.security.Provider;
import java.security.Security;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import org.apache.flink.util.FlinkUserCodeClassLoaders;
import org.apache.kafka.common.security.authenticator.SaslClientCallbackHandler;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each class loader here stands for a job in a session cluster. */
class SaslMechanismsTest {
  private static final String SCRAM = "SCRAM-SHA-512";

  @AfterEach
  void removeWhatTheJobsLeft() {
    Stream.of(Security.getProviders())
        .filter(provider -> provider.getClass().getClassLoader() instanceof URLClassLoader)
        .forEach(provider -> Security.removeProvider(provider.getName()));
  }

  @Test
  void eachJobGetsItsOwnClientWhateverBecameOfTheOthers() throws Exception {
    ClassLoader ended;
    try (URLClassLoader first = startJob()) {
      ended = Class.forName(KafkaAccess.class.getName(), false, first).getClassLoader();
    }
    try (URLClassLoader second = startJob()) {
      try (URLClassLoader third = startJob()) {
        assertGetsItsOwn(third);
      }
      assertGetsItsOwn(second);
    }
    assertThat(List.of(Security.getProviders()))
        .map(Provider::getClass)
        .filteredOn(type -> type.getName().equals(SaslMechanisms.class.getName()))
        .isNotEmpty()
        .noneMatch(type -> ended.equals(type.getClassLoader()));
  }

  private static void assertGetsItsOwn(ClassLoader job) throws Exception {
    Object handler =
        job.loadClass(SaslClientCallbackHandler.class.getName()).getConstructor().newInstance();
    SaslClient client =
        Sasl.createSaslClient(
            new String[] {SCRAM}, null, "kafka", "broker", Map.of(), (CallbackHandler) handler);
    assertThat(client.getClass().getClassLoader()).isSameAs(handler.getClass().getClassLoader());
  }

  /** Goes as far as a client does that never reaches its broker. */
  private static URLClassLoader startJob() throws Exception {
    URL[] jars =
        Stream.of(KafkaAccess.class, ScramLoginModule.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    // As in a cluster, the parent has none of the job's files.
    ClassLoader flink =
        new ClassLoader(SaslMechanismsTest.class.getClassLoader()) {
          @Override
          public URL getResource(String name) {
            return null;
          }
        };
    URLClassLoader job =
        FlinkUserCodeClassLoaders.childFirst(jars, flink, new String[] {"java."}, e -> {}, false);
    Class<?> access = job.loadClass(KafkaAccess.class.getName());
    access
        .getMethod("consumerProperties")
        .invoke(
            access
                .getConstructor(String.class, Map.class)
                .newInstance("127.0.0.1:1", Map.of("sasl.mechanism", SCRAM)));
    Class.forName(ScramLoginModule.class.getName(), true, job);
    return job;
  }
}
