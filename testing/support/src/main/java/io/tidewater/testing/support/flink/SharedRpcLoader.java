package io.tidewater.testing.support.flink;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.ServiceLoader;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.rpc.AddressResolution;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.rpc.RpcSystemLoader;
import org.jspecify.annotations.Nullable;

/**
 * Lets all the clusters in a test's JVM share the classes of Flink's RPC system. Flink would unpack
 * a jar and load Pekko and Scala from it for each one. Every cluster still has its own actors.
 *
 * <p>Flink finds this class as a service. Processes that a test starts keep Flink's own loader.
 */
public final class SharedRpcLoader implements RpcSystemLoader {
  // Surefire sets this property.
  private static final @Nullable String MODULE = System.getProperty("basedir");

  private static @Nullable RpcSystem shared;

  @Override
  public int getLoadPriority() {
    // Flink's own loader has 0, and the lowest goes first.
    return -1;
  }

  @Override
  public RpcSystem loadRpcSystem(Configuration settings) {
    return MODULE == null ? flinksLoader().loadRpcSystem(settings) : shared(Path.of(MODULE));
  }

  private static synchronized RpcSystem shared(Path module) {
    if (shared == null) {
      // A cluster's own temporary folder goes away with its test.
      var settings = new Configuration();
      try {
        Path folder = Files.createDirectories(module.resolve("target"));
        settings.set(CoreOptions.TMP_DIRS, folder.toString());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      RpcSystem system = flinksLoader().loadRpcSystem(settings);
      Runtime.getRuntime().addShutdownHook(new Thread(system::close));
      shared = new KeptOpen(system);
    }
    return shared;
  }

  private static RpcSystemLoader flinksLoader() {
    return ServiceLoader.load(RpcSystemLoader.class).stream()
        .filter(provider -> provider.type() != SharedRpcLoader.class)
        .map(ServiceLoader.Provider::get)
        .min(Comparator.comparingInt(RpcSystemLoader::getLoadPriority))
        .orElseThrow();
  }

  /** Passes on every call but {@code close}. */
  private record KeptOpen(RpcSystem system) implements RpcSystem {
    @Override
    public RpcServiceBuilder localServiceBuilder(Configuration settings) {
      return system.localServiceBuilder(settings);
    }

    @Override
    public RpcServiceBuilder remoteServiceBuilder(
        Configuration settings, @Nullable String address, String ports) {
      return system.remoteServiceBuilder(settings, address, ports);
    }

    @Override
    public String getRpcUrl(
        String host,
        int port,
        String endpoint,
        AddressResolution resolution,
        Configuration settings)
        throws UnknownHostException {
      return system.getRpcUrl(host, port, endpoint, resolution, settings);
    }

    @Override
    public InetSocketAddress getInetSocketAddressFromRpcUrl(String url) throws Exception {
      return system.getInetSocketAddressFromRpcUrl(url);
    }

    @Override
    public long getMaximumMessageSizeInBytes(Configuration settings) {
      return system.getMaximumMessageSizeInBytes(settings);
    }
  }
}
