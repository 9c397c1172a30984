package io.tidewater.jobs.decoding;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.ForwardingFormat;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.format.internal.recognition.EnvelopeGuard;
import io.tidewater.operators.format.internal.recognition.FormatGuesser;
import io.tidewater.operators.internal.deadletters.ReasonSummary;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Adds to a dead letter's reason which format its record is really in. For use by one thread. */
final class FormatAdvice {
  private static final Pattern FOREIGN_RECORD =
      Pattern.compile("(it is not [^;]*); .*change source\\.format");
  private static final Pattern OF_A_TOOL = Pattern.compile("(debezium|canal|maxwell|ogg|dms)-");

  private final String stated;
  private final Encoding values;
  private final boolean readsEnvelopes;
  private @Nullable FormatGuesser guesser;

  private FormatAdvice(String stated, Encoding values, boolean readsEnvelopes) {
    this.stated = stated;
    this.values = values;
    this.readsEnvelopes = readsEnvelopes;
  }

  static FormatAdvice of(Pipeline pipeline) {
    Pipeline.Format format = pipeline.source().format();
    return new FormatAdvice(
        format.name().toLowerCase(Locale.ROOT).replace('_', '-'),
        PipelineFormats.values(pipeline),
        !format.isChangeLog() && EnvelopeGuard.readsEnvelopes(pipeline.target().rows()));
  }

  /** The same format, with this advice in its reasons. */
  RecordFormat around(RecordFormat format) {
    return new Advised(format, stated, values, readsEnvelopes);
  }

  String addTo(String reason, KafkaRecord record) {
    if (guesser == null) {
      guesser = new FormatGuesser(stated, values.newReader());
    }
    return guesser
        .otherFormatOf(record)
        // Its columns reach into the envelope on purpose.
        .filter(format -> !(readsEnvelopes && format.endsWith("-" + stated)))
        .map(format -> faultIn(reason, format) + ReasonSummary.FORMAT_ADVICE + format)
        .orElse(reason);
  }

  /** The settings of one tool are no remedy for the records of another. */
  private static String faultIn(String reason, String actual) {
    Matcher foreign = FOREIGN_RECORD.matcher(reason);
    return OF_A_TOOL.matcher(actual).lookingAt() && foreign.matches() ? foreign.group(1) : reason;
  }

  private record Advised(
      RecordFormat format, String stated, Encoding values, boolean readsEnvelopes)
      implements ForwardingFormat {
    @Override
    public Decoder newDecoder() {
      Decoder decoder = format.newDecoder();
      var advice = new FormatAdvice(stated, values, readsEnvelopes);
      return record -> {
        Decoded decoded = decoder.decode(record);
        return decoded instanceof Decoded.Dead dead
            ? new Decoded.Dead(advice.addTo(dead.reason(), record))
            : decoded;
      };
    }
  }
}
