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
      --envelope 1677 1970 1990 2100 2262 8-4-4-4-12 9999 _extra _kafka_offset _kafka_timestamp
      _source_timestamp a add address after again ahead all allowed alone also ambiguous among an
      and another apply are array arrives as at Avro avro AWS bare base64 be become been before
      begins beside binary bits blank blanked block bool boolean booleans branches but by byte
      bytes c called calls can Canal's cannot capture.mode carries change change_lsn
      change_streams_update_full changed changes character characters clear client clock clocks
      column column's columns columns' commit_lsn commit_scn Confluent Connect's connector
      connector's convert copy could count counts d data database date day days dead Debezium
      Debezium's decimal decimal's declare decoder deeper default delete deleted deletes depth
      differs digits DMS do document does dot double drop each earlier early empty encoded
      encrypted end ends envelope epoch event event-time.column event-time.max-future
      event_serial_no every exceeds expected exponent expression extended ExtractNewDocumentState
      ExtractNewRecordState failed false field fields file finer first fit fixed flat float follow
      for form format found fraction from FULL full give given gives GoldenGate's gtid had half
      has have header held here hexadecimal history.order-by HoistField hold holds https Iceberg
      id IDENTITY if ignore in indexes insert int interval into invalid is it items its job JSON
      json json-schema Kafka keep key keys KiB known lacks land large larger latest least leave
      left length less letter levels like limit list load log long longer looks lose lost lsn m
      magic make malformed many map marker match max max-added-columns max-future maximum Maxwell
      Maxwell's may merge message messages MiB micros microsecond migrates millis min missing mode
      MongoDB MongoDB's more most moved ms must MySQL's name names nanos nanosecond near needs
      negative neither nested nesting never new no none nor not now ns null number numbers object
      of offset old on one only op op_ts op_type operations or order order-by other out own pair
      parameter parsed partial partition pass passes past path payload pipeline pipeline's place
      placeholder point pos position precision prevents previous primary privacy privacy.drop
      private producer protobuf put quote quotes r range reach read reads record record's records
      references refers registry reject remove renamed replay REPLICA required requires row row's
      rows rule run s same say says scalars scale schema schema's schemas scn second seconds send
      sent sequence server_id set short show size skip small snapshot so source source's
      source.format source.key-format source.ts_ms source.ts_sec source.ts_usec start stay store
      string StringConverter struct subject subject's such surrogate t table table's take taken
      takes text than that the their them there they this three Tidewater time timestamp
      timestamp_ns timestamps timestamptz timestamptz_ns to tokenise tokenised tombstone too top
      topic transaction transform true truncated ts_ms ts_ns ts_sec ts_us ts_usec twice type types
      u unchanged under unexpected unit unknown-fields unless update upsert us use used UTC UTF-8
      uuid valid value values variant version was well when which whole wire with within without
      would write written year years you Z zero zone zone's
      """;
  private static final Set<String> KNOWN = Set.copyOf(List.of(WORDS.strip().split("\\s+", -1)));

  private ReasonWords() {}

  static boolean contains(String word) {
    return KNOWN.contains(word);
  }
}
