package io.tidewater.operators.kafka;

import java.security.Provider;
import java.security.Security;
import java.util.Map;
import java.util.UUID;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslClientFactory;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.internals.OAuthBearerSaslClient.OAuthBearerSaslClientFactory;
import org.apache.kafka.common.security.scram.internals.ScramSaslClient.ScramSaslClientFactory;
import org.jspecify.annotations.Nullable;

/**
 * SCRAM and OAUTHBEARER for the Kafka clients of one class loader. Kafka registers them once in a
 * JVM. In a session cluster every job would so get those of the first, whose classes do not match
 * its own and cannot be loaded once that job has ended.
 */
final class SaslMechanisms extends Provider {
  private static final long serialVersionUID = 1L;
  private static final String NAME = SaslMechanisms.class.getName();
  private static boolean isInstalled;

  private SaslMechanisms() {
    super(NAME + "-" + UUID.randomUUID(), "1", "Kafka's SASL clients, for one class loader");
    offer(new ScramSaslClientFactory());
    offer(new OAuthBearerSaslClientFactory());
  }

  /** Puts this loader's first, and removes those of loaders that have been closed. */
  static synchronized void install() {
    if (!isInstalled) {
      for (Provider other : Security.getProviders()) {
        if (other.getClass().getName().equals(NAME)
            && other.getClass().getResource(SaslMechanisms.class.getSimpleName() + ".class")
                == null) {
          Security.removeProvider(other.getName());
        }
      }
      Security.insertProviderAt(new SaslMechanisms(), 1);
      isInstalled = true;
    }
  }

  private void offer(SaslClientFactory kafka) {
    SaslClientFactory factory = new OwnClients(kafka, AuthenticateCallbackHandler.class);
    for (String mechanism : kafka.getMechanismNames(Map.of())) {
      putService(
          new Service(this, "SaslClientFactory", mechanism, NAME, null, null) {
            @Override
            public Object newInstance(Object unused) {
              return factory;
            }
          });
    }
  }

  /** Declines another loader's clients, and needs to load no class for that. */
  private record OwnClients(SaslClientFactory kafka, Class<?> handlers)
      implements SaslClientFactory {
    @Override
    public @Nullable SaslClient createSaslClient(
        String[] mechanisms,
        String user,
        String protocol,
        String server,
        Map<String, ?> properties,
        CallbackHandler handler)
        throws SaslException {
      return handlers.isInstance(handler)
          ? kafka.createSaslClient(mechanisms, user, protocol, server, properties, handler)
          : null;
    }

    @Override
    public String[] getMechanismNames(Map<String, ?> properties) {
      return kafka.getMechanismNames(properties);
    }
  }
}
