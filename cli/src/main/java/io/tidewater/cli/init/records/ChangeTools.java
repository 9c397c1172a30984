package io.tidewater.cli.init.records;

import io.tidewater.cli.init.fields.SampleNode;
import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.cli.init.fields.SampleNodeReader;
import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.EnvelopeLayout;
import io.tidewater.operators.format.internal.envelope.EnvelopeReader;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.input.InputFormat;
import io.tidewater.operators.json.JsonEncoding;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells from a sample which tool wrote its changes, and reads them one by one. */
public final class ChangeTools {
  // Heartbeats and schema messages may come before the first change.
  private static final int RECORDS_TO_TELL_THE_FORMAT = 200;
  private static final List<String> DEBEZIUM_OPS = List.of("c", "u", "d", "r", "t");

  private final ChangeLog.Tool tool;
  private final Encoding.Reader payloads;
  private final EnvelopeReader envelope;
  private long offset;

  /**
   * One record's changes.
   *
   * @param key as in {@link EnvelopeReader#keyFieldsOf}
   */
  public record Read(List<RecordContent> changes, @Nullable List<String> key) {}

  public ChangeTools(ChangeLog.Tool tool) {
    this.tool = tool;
    this.payloads =
        (tool == ChangeLog.Tool.DEBEZIUM ? new ConnectJson() : new JsonEncoding()).newReader();
    var archive =
        new ChangeLog(
            ChangeLog.Use.ARCHIVE,
            ChangeLog.OnTruncate.STOP,
            List.of(),
            ChangeLog.UNAVAILABLE_VALUE);
    this.envelope = InputFormat.envelopeOf(archive.writtenBy(tool), payloads);
  }

  /** Empty unless the sample has a database's changes. */
  public static Optional<ChangeLog.Tool> of(Sample sample) {
    return Stream.of(ChangeLog.Tool.values())
        .filter(
            tool ->
                sample.beginsWithAny(RECORDS_TO_TELL_THE_FORMAT, record -> isChange(record, tool)))
        .findFirst();
  }

  /** The field that has a change's table. */
  public static List<String> tableField(Sample sample, ChangeLog.Tool tool) {
    boolean isOfMongoDb =
        tool == ChangeLog.Tool.DEBEZIUM
            && sample.beginsWithAny(RECORDS_TO_TELL_THE_FORMAT, ChangeTools::isOfMongoDb);
    return isOfMongoDb ? List.of("source", "collection") : EnvelopeLayout.of(tool).names().get(0);
  }

  /** The value for {@code source.format}. */
  public String format(String encoding) {
    return tool.name().toLowerCase(Locale.ROOT) + "-" + encoding;
  }

  public Read read(byte @Nullable [] key, byte[] value) throws BadValueException {
    KafkaRecord record = new KafkaRecord("sample", 0, offset++, 0, -1, key, value);
    try {
      RecordContent content = envelope.unwrap(record, payloads);
      return new Read(
          content instanceof RecordContent.Several several ? several.changes() : List.of(content),
          envelope.keyFieldsOf(record));
    } catch (UnavailableException e) {
      throw new IllegalStateException("JSON needs no service", e);
    }
  }

  /** The row before one of Debezium's updates, converted as the row after it is. */
  public Fields before(byte[] value) throws BadValueException {
    try {
      return new SampleNodeReader().read(payloads.read(value)).get("before") instanceof Fields row
          ? row
          : new Fields(Map.of());
    } catch (UnavailableException e) {
      throw new IllegalStateException("JSON needs no service", e);
    }
  }

  /** The primary key in DMS's record of a table's creation; empty for any other record. */
  public static List<String> definedKey(Fields record) {
    return record.at(List.of("control", "table-def", "primary-key"))
            instanceof SampleNode.Items names
        ? names.items().stream()
            .flatMap(
                name ->
                    name instanceof SampleNode.Scalar text
                        ? Stream.of(text.text())
                        : Stream.empty())
            .toList()
        : List.of();
  }

  private static boolean isOfMongoDb(Fields record) {
    return record.unwrapped().get("source") instanceof Fields source
        && source.text("connector").equals("mongodb");
  }

  /** Events may well have a {@code type} and {@code data}, so its values must be the tool's too. */
  private static boolean isChange(Fields record, ChangeLog.Tool tool) {
    Fields event = tool == ChangeLog.Tool.DEBEZIUM ? record.unwrapped() : record;
    return EnvelopeLayout.of(tool).fits(event.fields().keySet())
        && switch (tool) {
          case DEBEZIUM ->
              DEBEZIUM_OPS.contains(event.text("op"))
                  && event.get("source") instanceof Fields
                  && (event.fields().containsKey("after") || event.fields().containsKey("before"));
          case CANAL ->
              event.text("type").matches("INSERT|UPDATE|DELETE")
                  && event.get("data") instanceof SampleNode.Items;
          case MAXWELL ->
              event.text("type").matches("(bootstrap-)?insert|update|delete")
                  && event.get("data") instanceof Fields;
          case OGG -> event.text("op_type").matches("[IUD]") && event.fields().containsKey("op_ts");
          case DMS ->
              event.get("metadata") instanceof Fields metadata
                  && metadata.text("record-type").equals("data");
        };
  }
}
