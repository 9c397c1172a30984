package io.tidewater.cli.broker;

/** The use of a home's broker, whether owned or borrowed, until it is closed. */
public final class BrokerLease implements AutoCloseable {
  private final String address;
  private final Runnable release;

  BrokerLease(String address, Runnable release) {
    this.address = address;
    this.release = release;
  }

  /** The host and port for clients. */
  public String address() {
    return address;
  }

  /** An owner waits a while for its borrowers, and then stops the broker. */
  @Override
  public void close() {
    release.run();
  }
}
