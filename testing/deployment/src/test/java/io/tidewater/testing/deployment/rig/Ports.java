package io.tidewater.testing.deployment.rig;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.atomic.AtomicInteger;

/** Ports for servers on the loopback address. */
public final class Ports {
  // Below the range from which outgoing connections take theirs, so that a port stays free while
  // its server starts or is cut.
  private static final int FIRST = 12_000;
  private static final int COUNT = 20_000;
  // JVMs that run side by side start far apart.
  private static final AtomicInteger next =
      new AtomicInteger(
          Integer.getInteger("ports", Integer.getInteger("fork", 0)) * 5_000
              + (int) (ProcessHandle.current().pid() % 10) * 300);

  private Ports() {}

  /** A port that is free now, and that this JVM has not handed out before. */
  public static int free() {
    for (int tries = 0; tries < COUNT; tries++) {
      int port = FIRST + next.getAndIncrement() % COUNT;
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        // The next may be free.
      }
    }
    throw new IllegalStateException("No port is free.");
  }
}
