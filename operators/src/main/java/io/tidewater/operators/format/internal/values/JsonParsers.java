package io.tidewater.operators.format.internal.values;

import com.fasterxml.jackson.core.ErrorReportConfiguration;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import java.io.IOException;
import java.io.OutputStream;

/** Makes parsers that keep to the {@link RecordLimits}. An instance serves one thread. */
public final class JsonParsers {
  /** A token can take fifty times more memory in a row than in the record. */
  private static final int MAX_TOKENS = 5_000_000;

  private static final int MAX_NAME_BYTES = 50_000;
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
          .errorReportConfiguration(
              ErrorReportConfiguration.builder().maxErrorTokenLength(32).build())
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(RecordLimits.DEPTH)
                  .maxNumberLength(RecordLimits.NUMBER_LENGTH)
                  .maxStringLength(RecordLimits.RECORD_BYTES)
                  .maxNameLength(MAX_NAME_BYTES)
                  .maxTokenCount(MAX_TOKENS)
                  .build());

  private JsonFactory factory = settings.build();
  private long parsers;
  private long bytes;

  // A factory remembers the names it has seen, and copies them all for each record with a new one.
  // Starting afresh now and then keeps that cheap when the keys of a map never repeat.
  public JsonParser newParser(byte[] text, int start, int length) throws IOException {
    if (parsers >= PARSERS_PER_FACTORY || bytes >= BYTES_PER_FACTORY) {
      factory = settings.build();
      parsers = 0;
      bytes = 0;
    }
    parsers++;
    bytes += length;
    return factory.createParser(text, start, length);
  }

  public JsonGenerator newGenerator(OutputStream target) throws IOException {
    return factory.createGenerator(target).disable(JsonGenerator.Feature.AUTO_CLOSE_JSON_CONTENT);
  }

  /** Whether anything follows the value that the parser has read. */
  public static boolean hasMore(JsonParser parser) throws IOException {
    try {
      return parser.nextToken() != null;
    } catch (JsonProcessingException e) {
      return true;
    }
  }

  public static boolean hasByteOrderMark(Payload text) {
    byte[] json = text.json();
    int start = text.start();
    return text.end() - start >= 3
        && json[start] == (byte) 0xEF
        && json[start + 1] == (byte) 0xBB
        && json[start + 2] == (byte) 0xBF;
  }
}
