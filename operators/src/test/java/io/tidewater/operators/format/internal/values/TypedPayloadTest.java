package io.tidewater.operators.format.internal.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.values.TypedValue.DecimalValue;
import io.tidewater.operators.format.internal.values.TypedValue.StringValue;
import java.io.IOException;
import java.math.BigDecimal;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Typed values have the limits of JSON text, though they are never printed to be read. */
class TypedPayloadTest {
  private static final String JSON = "{\"a\":\"ø\\n\",\"b\":[null]}";

  @Test
  void theLimitOnSizeIsExact() throws IOException {
    int size = JSON.getBytes(UTF_8).length;

    assertThat(UTF_8.decode(sample(size).toJson()).toString()).isEqualTo(JSON);
    assertThatThrownBy(() -> sample(size - 1)).isInstanceOf(ValueWriter.TooLargeException.class);
  }

  @Test
  void tooManyValuesAreRefusedBeforeTheyFillTheHeap() throws IOException {
    TypedPayloadBuilder out = new TypedPayloadBuilder();
    out.startArray();
    for (int count = 1; count < RecordLimits.TOKENS; count++) {
      out.nullValue();
    }

    assertThatThrownBy(out::nullValue).hasMessageContaining("Token count (5000001)");
  }

  @Test
  void aLongNameOrNumberHasTheReasonThatItHasInJson() throws IOException {
    String longName = "ø".repeat(RecordLimits.NAME_BYTES / 2 + 1);
    TypedValue longNumber = new DecimalValue(new BigDecimal("9".repeat(1001)), false);

    assertThatThrownBy(readingOf(longName, new StringValue(new byte[0])))
        .hasMessage("past a limit: Name length (50002) exceeds the maximum allowed (50000)");
    assertThatThrownBy(readingOf("a", longNumber))
        .hasMessage("past a limit: Number value length (1001) exceeds the maximum allowed (1000)");
  }

  private static ThrowingCallable readingOf(String name, TypedValue value) throws IOException {
    TypedPayloadBuilder out = new TypedPayloadBuilder();
    out.startObject();
    out.name(name);
    out.value(value);
    out.endObject();
    return () -> new PayloadParser().read(out.build(null, null), ValueCursor::skipValue);
  }

  private static TypedPayload sample(int maxJsonBytes) throws IOException {
    TypedPayloadBuilder out = new TypedPayloadBuilder(maxJsonBytes);
    out.startObject();
    out.name("a");
    out.value(new StringValue("ø\n".getBytes(UTF_8)));
    out.name("b");
    out.startArray();
    out.nullValue();
    out.endArray();
    out.endObject();
    return out.build(null, null);
  }
}
