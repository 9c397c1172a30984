package io.tidewater.operators.internal.deadletters;

import java.util.List;
import java.util.Set;

/**
 * The words that Tidewater's decoders write in reasons. Any other word may come from a record, so a
 * {@link ReasonSummary} leaves it out. Add the words of a new reason here.
 */
final class ReasonWords {
  private static final String WORDS =
      """
      1677 1970 1990 2100 2262 8-4-4-4-12 9999 a add after again ahead all allowed alone also ambiguous
      among an and another apply are array arrives as at Avro avro base64 be become been before
      beside binary bits blank boolean booleans but by byte bytes c calls can cannot carries
      change changed changes change_lsn characters clear client clock clocks column column's
      columns commit_lsn commit_scn Confluent Connect's connector connector's convert copy could
      count counts d data database date day days dead Debezium Debezium's decimal decimal's
      declare decoder deeper default delete deleted deletes depth differs digits does dot double
      drop earlier early empty end ends envelope epoch event event-time.column
      event-time.max-future event_serial_no exceeds expected exponent ExtractNewDocumentState
      ExtractNewRecordState failed false field fields file finer first fit fixed float for form
      format found fraction from FULL full give given gives gtid had half has have header held here
      hexadecimal history.order-by hold holds Iceberg id IDENTITY if ignore in int interval into
      invalid is it items its job JSON json Kafka keep key keys KiB known lacks land large larger
      latest least leave left length letter levels like limit list log long longer looks lose lost lsn m
      magic malformed many map marker match max max-added-columns max-future maximum may MiB micros
      microsecond migrates millis min missing mode MongoDB more most ms must MySQL's name names
      nanos nanosecond near needs negative neither nested nesting never new no none nor not ns
      null number numbers object of offset old on one only op or order order-by other out own pair
      parameter partition pass passes past path payload pipeline pipeline's place placeholder
      point pos position previous primary private quote r range reach read reads record record's records
      references refers registry reject remove renamed replay REPLICA required requires row row's rows
      rule s same say says scalars scale schema schema's schemas scn seconds send sent sequence
      server_id set short show size skip small snapshot so source source's source.format
      source.key-format source.ts_ms source.ts_sec source.ts_usec start stay string struct subject
      subject's such surrogate t table table's take taken takes text than that the their them
      there they this three Tidewater time timestamp timestamps timestamptz timestamptz_ns
      timestamp_ns to tokenise tokenised tombstone too topic transaction transform true truncated ts_ms
      ts_ns ts_sec ts_us ts_usec twice type types u unchanged under unexpected unit unknown-fields
      unless update upsert us use UTC UTF-8 uuid valid value values version was well when which
      whole wire with without would written year you Z zero zone zone's _extra _kafka_offset
      _kafka_timestamp _source_timestamp
      branches columns' indexes json-schema merge top within
      --envelope address AWS blanked block called Canal's capture.mode change_streams_update_full
      character DMS document each encrypted every expression extended flat follow GoldenGate's https
      insert less load make Maxwell Maxwell's message messages MongoDB's moved now op_ts op_type
      operations partial prevents privacy privacy.drop producer protobuf put quotes run store
      used variant
      alone bare begins bool do encoded may precision renamed second years
      """;
  private static final Set<String> KNOWN = Set.copyOf(List.of(WORDS.strip().split("\\s+", -1)));

  private ReasonWords() {}

  static boolean contains(String word) {
    return KNOWN.contains(word);
  }
}
