package io.tidewater.operators.format.internal.values;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.values.LimitException.Limit;
import java.io.IOException;

/** Opens JSON text as UTF-8, within the {@link RecordLimits}. An instance serves one thread. */
final class JsonParsers {
  private static final int PARSERS_PER_FACTORY = 256;
  private static final int BYTES_PER_FACTORY = 8 << 20;

  private final JsonFactoryBuilder settings =
      new JsonFactoryBuilder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          // Names are data when they are the keys of a map.
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          // The default keeps buffers on the thread, which can outlive the job.
          .recyclerPool(JsonRecyclerPools.newBoundedPool(2))
          .streamReadConstraints(new Constraints());

  private JsonFactory factory = settings.build();
  private long parsers;
  private long bytes;

  // A factory remembers the names it has seen, and copies them all for each record with a new one.
  // Starting afresh now and then keeps that cheap when the keys of a map never repeat.
  JsonCursor open(JsonPayload text) throws IOException {
    if (parsers >= PARSERS_PER_FACTORY || bytes >= BYTES_PER_FACTORY) {
      factory = settings.build();
      parsers = 0;
      bytes = 0;
    }
    parsers++;
    bytes += text.length();
    return new JsonCursor(factory.createParser(text.json(), text.start(), text.length()), text);
  }

  /** Has the parser throw our own exception, which tells the limits apart. */
  private static final class Constraints extends StreamReadConstraints {
    private static final long serialVersionUID = 1L;
    private static final long ANY_DOCUMENT_LENGTH = -1;

    Constraints() {
      super(
          RecordLimits.DEPTH,
          ANY_DOCUMENT_LENGTH,
          RecordLimits.NUMBER_LENGTH,
          RecordLimits.RECORD_BYTES,
          RecordLimits.NAME_BYTES,
          RecordLimits.TOKENS);
    }

    @Override
    public void validateNestingDepth(int depth) throws LimitException {
      Limit.DEPTH.require(depth);
    }

    @Override
    public void validateTokenCount(long count) throws LimitException {
      Limit.TOKENS.require(count);
    }

    @Override
    public void validateNameLength(int length) throws LimitException {
      Limit.NAME.require(length);
    }

    @Override
    public void validateIntegerLength(int length) throws LimitException {
      Limit.NUMBER.require(length);
    }

    @Override
    public void validateFPLength(int length) throws LimitException {
      Limit.NUMBER.require(length);
    }

    @Override
    public void validateStringLength(int length) throws LimitException {
      Limit.STRING.require(length);
    }
  }
}
