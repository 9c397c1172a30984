package io.tidewater.jobs.pipeline.yaml.protobuf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.operators.decode.RowShape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtobufFileTest {
  private static final String ORDER =
      "syntax = 'proto3';\npackage shop;\nmessage Order {string id = 1;}\nmessage Key {string id = 1;}";
  private static final String BARE =
      "format: protobuf, protobuf: {file: order.proto, message: Order}";

  @TempDir Path folder;

  @Test
  void importsAreFoundBesideTheFileAndFromTheRootOfItsPackages() throws IOException {
    write(
        "protos/shop/order.proto",
        "\uFEFFsyntax = 'proto3';\r\npackage shop; // ours\r\nimport 'line.proto';\r\nimport 'common/city.proto';\r\nimport 'validate.proto';\r\nmessage Order {Line line = 1; City city = 2;}\r\n");
    write("protos/shop/line.proto", "message Line {}");
    write("protos/common/city.proto", "message City {}");

    Pipeline.Source source =
        read("format: protobuf, protobuf: {file: protos/shop/order.proto, message: shop.Order}")
            .source();

    assertThat(source.protobuf().values().file().imports())
        .containsOnlyKeys("line.proto", "common/city.proto");
    assertThat(source.registry()).isNull();
  }

  @Test
  void aPageBreakIsASpace() throws IOException {
    write("order.proto", ORDER.replace("\n", "\n\f\n"));

    assertThat(read(BARE).source().protobuf().values().message()).isEqualTo("shop.Order");
  }

  @Test
  void filesAreLimitedInSizeAndNumber() throws IOException {
    write("order.proto", ORDER + " ".repeat(1 << 20));
    assertThatThrownBy(() -> read(BARE)).hasMessageContaining("larger than 1 MB");

    write("order.proto", "import '0.proto'; message Order {}");
    for (int i = 0; i <= 200; i++) {
      write(i + ".proto", "import '%d.proto';".formatted(i + 1));
    }
    assertThatThrownBy(() -> read(BARE)).hasMessageContaining("limit of 200 files");
  }

  @Test
  void aKeysMessageMakesTheKeysProtobuf() throws IOException {
    write("order.proto", ORDER);

    Pipeline pipeline =
        read("format: protobuf, protobuf: {file: order.proto, message: Order, key-message: Key}");

    assertThat(pipeline.target().rows().keyFormat()).isEqualTo(RowShape.KeyFormat.PROTOBUF);
    assertThat(pipeline.source().protobuf().keys().message()).isEqualTo("shop.Key");
  }

  @Test
  void anEditOfAnImportChangesTheDigest() throws IOException {
    write("order.proto", "import 'line.proto'; message Order {}");
    write("line.proto", "message Line {}");
    String before = read(BARE).source().protobuf().digest();
    write("line.proto", "message Line {optional int32 n = 1;}");

    assertThat(read(BARE).source().protobuf().digest()).isNotEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      syntax = 'proto3';~message Order {~  string id = 1~}               | order.proto:4: expected ';'
      syntax = 'proto3';~message Order {~  Line line = 1;~}              | order.proto:3: "Line" is not defined; check its spelling, or import
      import 'a.proto';~import 'b.proto';~message Order {optional Line l = 1;} | the imports a.proto, b.proto were not found
      import 'gone.proto';~message Order {optional Line l = 1;}          | put the imported file at that path, counted from the folder of order.proto
      ~message\u00A0Order {}                                             | order.proto:2: expected a word; the line has U+00A0 NO-BREAK SPACE
      syntax = \u201Cproto3\u201D;                                       | the line has U+201C LEFT DOUBLE QUOTATION MARK
      ~```proto                                                          | order.proto:2: this line is a Markdown code fence
      ~# Orders                                                          | order.proto:2: expected a word; a comment begins with //
      {"schema": "message Order {}"}                                     | order.proto:1: this is JSON
      syntax = 'proto3';~message Order {~  bool a = 1;~  bool b = 1;~}   | order.proto:4: Field number 1 has already been used
      syntax = 'proto3';~import 'gone.proto';~message Order {Line l = 1;} | order.proto:2: "Line" is not defined, and the import gone.proto was not found
      import 'bad.proto';                                                | bad.proto:2: unexpected label: oops
      ~import 'order.proto';                                             | order.proto:2: its import order.proto leads back to it
      message Order {~  string id = 1;~}                                 | order.proto:2: unexpected label: string; without syntax
      edition = '2023';                                                  | order.proto:1: editions are not supported
      message Order {~  map<float, int32> m = 1;~}                       | order.proto:2: a map's key must be
      message Orders {}                                                  | 'Order' is no message of order.proto
      """)
  void aFaultInTheProtoFileHasItsLine(String text, String message) throws IOException {
    write("order.proto", text.replace("~", "\r\n"));
    write("bad.proto", "\noops");

    assertThatThrownBy(() -> read(BARE))
        .isInstanceOf(InvalidPipelineException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      format: protobuf                                                         | source.protobuf
      format: protobuf, protobuf: {file: order.proto}                          | source.protobuf.message is missing
      format: protobuf, protobuf: {message: Order}                             | source.protobuf.file is missing
      format: protobuf, protobuf: {file: none.proto, message: Order}           | 'none.proto' is no file
      protobuf: {file: order.proto, message: Order}                            | is only for Protobuf
      format: debezium-protobuf, protobuf: {file: order.proto, message: Order} | key-message
      key-format: json, format: protobuf, protobuf: {file: order.proto, message: Order, key-message: Key} | source.key-format is not protobuf
      format: debezium-protobuf, schema-registry: 'http://localhost', protobuf: {follow: numbers} | numbers a table's columns anew
      """)
  void aMistakeInTheOptionsIsExplained(String source, String message) throws IOException {
    write("order.proto", ORDER);

    assertThatThrownBy(() -> read(source))
        .isInstanceOf(InvalidPipelineException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aConditionNeedsAFieldOfTheMessage() throws IOException {
    write("order.proto", ORDER);

    assertThatThrownBy(() -> read(BARE + "}\nwhen: {field: kind, equals: a"))
        .hasMessageContaining("'kind' is no field of shop.Order");
  }

  private Pipeline read(String source) throws IOException {
    return PipelineFile.read(
            write(
                "p.yaml",
                """
                name: p
                job: upsert
                source: {topics: [orders], %s}
                columns: {id: string, at: timestamptz}
                event-time: {column: at}
                upsert: {key: [id]}
                table: {name: shop.orders}
                """
                    .formatted(source)),
            Map.of())
        .pipeline();
  }

  private Path write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text);
  }
}
