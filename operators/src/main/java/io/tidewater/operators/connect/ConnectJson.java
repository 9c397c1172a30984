package io.tidewater.operators.connect;

import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.format.internal.connect.ConnectJsonReader;

/**
 * What Kafka Connect's {@code JsonConverter} writes. A value within {@code schema} and {@code
 * payload} is converted by its schema. Any other is passed on as it is, unchecked.
 */
public final class ConnectJson implements Encoding {
  private static final long serialVersionUID = 1L;

  @Override
  public Reader newReader() {
    return new ConnectJsonReader();
  }
}
