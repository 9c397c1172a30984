package io.tidewater.jobs.backfill;

import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.SourceEncoding;
import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.SchemaFrame;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.json.JsonEncoding;

/**
 * JSON in a file, which may be a plain row, or a record as it stood in a topic with its schema's
 * id.
 */
record DumpEncoding(Encoding framed, Encoding plain) implements Encoding {
  static Encoding of(Pipeline pipeline, boolean isOfTable) {
    Pipeline.Format format = pipeline.source().format();
    boolean mayBeWrapped =
        format.isChangeLog() || (format.encoding() == SourceEncoding.CONNECT_JSON && !isOfTable);
    Encoding plain = mayBeWrapped ? new ConnectJson() : new JsonEncoding();
    return format.encoding() == SourceEncoding.JSON_SCHEMA
        ? new DumpEncoding(PipelineFormats.values(pipeline), plain)
        : plain;
  }

  @Override
  public Reader newReader() {
    Reader ofFramed = framed.newReader();
    Reader ofPlain = plain.newReader();
    return new Reader() {
      @Override
      public Payload read(byte[] bytes) throws BadValueException, UnavailableException {
        return ofPlain.read(bytes);
      }

      @Override
      public Payload readValue(byte[] value, KafkaRecord record)
          throws BadValueException, UnavailableException {
        boolean isFramed =
            SchemaFrame.hasPrefix(value) || SchemaFrame.isInHeaders(record, SchemaRole.VALUE);
        return (isFramed ? ofFramed : ofPlain).readValue(value, record);
      }
    };
  }
}
