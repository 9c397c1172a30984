package io.tidewater.operators.connect;

import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.format.internal.connect.ConnectRowsReader;
import java.io.Reader;

/**
 * Rows that Kafka Connect's {@code JsonConverter} has put within {@code schema} and {@code
 * payload}. Unlike {@link ConnectJson}, it refuses a value without them, whose dates and decimals
 * it could only guess at.
 */
public final class ConnectRows implements Encoding {
  private static final long serialVersionUID = 1L;

  @Override
  public Reader newReader() {
    return new ConnectRowsReader();
  }
}
