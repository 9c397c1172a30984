package io.tidewater.operators.json;

import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.io.Reader;

/** Plain JSON in UTF-8, which carries no schema. It is parsed when its columns are read. */
public final class JsonEncoding implements Encoding {
  private static final long serialVersionUID = 1L;

  @Override
  public Reader newReader() {
    return JsonPayload::of;
  }
}
