package io.tidewater.jobs.pipeline.many;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.sidetopics.PrivateScreen;
import io.tidewater.jobs.sidetopics.RecordEncodings;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.Seal;
import io.tidewater.operators.side.SideFormat.Stored;
import io.tidewater.operators.side.SideRecord;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Without a secret, a side topic has no entry's private field, unless the record's table stores it.
 */
class SharedPrivacyTest {
  private static final TableSet SET =
      TableSetTexts.read(
          TableSetTexts.ingest(
              "topics: [mixed, apart]",
              """
              unknown-fields: ignore
              tables:
                - topics: [mixed]
                  when: {field: type, equals: user}
                  columns: {id: string, mail: string, at: timestamptz}
                  privacy: {drop: [ssn, home], tokenize: [mail]}
                  table: {name: t.users}
                - {topics: [mixed], when: {field: type, equals: a}, table: {name: t.ignores}}
                - topics: [mixed]
                  when: {field: type, equals: a}
                  unknown-fields: keep
                  table: {name: t.keeps}
                - topics: [mixed]
                  columns: {ssn: long, city: {type: string, from: home.city}, at: timestamptz}
                  table: {name: t.reads}
                - {topics: [mixed], unknown-fields: keep, table: {name: 'by.{field:kind}'}}
                - {topics: [apart], table: {name: t.apart}}
              """));
  private static final String WHOLE =
      "{'type':'a','ssn':'S','mail':'M','home':{'city':'C','street':'T'}}";
  private static final String STRIPPED = "{'type':'a','ssn':null,'mail':null,'home':null}";
  private static final String CUT_OFF = "{'ssn':'S','ty";

  @Test
  void aTableKeepsOnlyWhatItStores() throws IOException {
    assertThat(screened("t.ignores", WHOLE)).isEqualTo(STRIPPED);
    assertThat(screened("t.keeps", WHOLE)).isEqualTo(WHOLE);
    assertThat(screened("t.reads", WHOLE))
        .isEqualTo("{'type':'a','ssn':'S','mail':null,'home':{'city':'C','street':null}}");
    assertThat(screened("t.apart", WHOLE)).isEqualTo(WHOLE);
  }

  @Test
  void aRecordThatMayBeAnothersLosesAllOfThem() throws IOException {
    assertThat(screened("t.keeps", WHOLE.replace("'a'", "'user'")))
        .isEqualTo(STRIPPED.replace("'a'", "'user'"));
    assertThat(screened("t.keeps", CUT_OFF)).isEqualTo("private");
    assertThat(screened("t.reads", CUT_OFF)).isEqualTo("private");
    assertThat(screened("t.apart", CUT_OFF)).isEqualTo(CUT_OFF);
  }

  @Test
  void soDoesOneOfNoTable() throws IOException {
    Pipeline scout = SET.fileOf(SET.routesIn(Set.of(), List.of()).scouts().get(0)).pipeline();
    assertThat(screened(encodings(scout).ofNoTable(), WHOLE)).isEqualTo(STRIPPED);
  }

  @Test
  void noReasonQuotesAValue() {
    assertThat(reason("t.ignores")).doesNotContain("yesterday");
    assertThat(reason("t.apart")).contains("yesterday");
  }

  @Test
  void anotherEntrysPrivateFieldCannotNameTables() {
    String text =
        TableSetTexts.ingest(
            "topics: [a]",
            "tables:",
            "  - {privacy: {drop: [user]}, table: {name: t.one}}",
            "  - {table: {name: 't.{field:user.name}'}}");
    assertThatThrownBy(() -> TableSetTexts.read(text))
        .hasMessageContaining("private to the entry on line 7");
  }

  private static String reason(String table) {
    Pipeline pipeline = pipeline(table);
    return ((Decoded.Dead)
            PipelineFormats.input(pipeline, pipeline.target().rows())
                .newDecoder()
                .decode(record("{'type':'a','at':'yesterday'}")))
        .reason();
  }

  private static String screened(String table, String value) throws IOException {
    return screened(encodings(pipeline(table)), value);
  }

  private static String screened(RecordEncodings parts, String value) throws IOException {
    Stored stored =
        new PrivateScreen(parts, Seal.NONE, SideTopicKind.DEAD_LETTERS)
            .open()
            .screen(new Stored(new SideRecord(record(value), ""), Omitted.NOTHING));
    byte[] kept = stored.record().source().value();
    return kept == null ? stored.omitted().text() : new String(kept, UTF_8).replace('"', '\'');
  }

  private static KafkaRecord record(String value) {
    return new KafkaRecord("mixed", 0, 0, 0, 0, null, value.replace('\'', '"').getBytes(UTF_8));
  }

  private static RecordEncodings encodings(Pipeline pipeline) {
    return RecordEncodings.of(pipeline, PipelineFormats.values(pipeline));
  }

  private static Pipeline pipeline(String table) {
    return SET.fileOf(
            SET.fixedRoutes().stream()
                .filter(route -> route.table().equals(table))
                .findAny()
                .orElseThrow())
        .pipeline();
  }
}
