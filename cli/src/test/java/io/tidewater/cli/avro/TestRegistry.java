package io.tidewater.cli.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tidewater.cli.testing.Json;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** A schema registry on loopback. In schemas and values, single quotes stand for double. */
public final class TestRegistry implements AutoCloseable {
  private final Map<String, String> answers = new ConcurrentHashMap<>();
  private final Map<String, JsonNode> scripted = new ConcurrentHashMap<>();
  private final AtomicInteger refusals = new AtomicInteger();
  private final HttpServer server;
  private volatile boolean down;
  private int lastId;

  /** A registered schema. */
  record Version(int id, Schema schema) {
    /** The wire format of a value that is given in Avro's JSON encoding. */
    byte[] write(String json) throws IOException {
      Object value =
          new GenericDatumReader<>(schema)
              .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"')));
      var bytes = new ByteArrayOutputStream();
      bytes.write(0);
      new DataOutputStream(bytes).writeInt(id);
      new GenericDatumWriter<>(schema)
          .write(value, EncoderFactory.get().directBinaryEncoder(bytes, null));
      return bytes.toByteArray();
    }
  }

  public TestRegistry() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  /** The value of {@code source.schema-registry}. */
  public String option() {
    return Json.text(Map.of("url", "http://127.0.0.1:" + server.getAddress().getPort()));
  }

  Version register(String subject, String text) {
    Schema schema = new Schema.Parser().parse(text.replace('\'', '"'));
    String answer = Json.text(Map.of("schema", schema.toString()));
    answers.put("/schemas/ids/" + ++lastId, answer);
    answers.put("/subjects/" + subject + "/versions/latest", answer);
    return new Version(lastId, schema);
  }

  /** Registers a schema of the type {@code JSON} or {@code PROTOBUF}, and gives its id. */
  int add(String type, String text) {
    answers.put(
        "/schemas/ids/" + ++lastId,
        Json.text(Map.of("schemaType", type, "schema", text.replace('\'', '"'))));
    return lastId;
  }

  /** Serves an entry as the next schema id and as a subject's latest version, and gives the id. */
  public int publish(String subject, int version, Map<String, Object> entry) {
    Map<String, Object> numbered = new HashMap<>(entry);
    numbered.put("version", version);
    answers.put("/schemas/ids/" + ++lastId, Json.text(entry));
    answers.put("/subjects/" + subject + "/versions/" + version, Json.text(numbered));
    answers.put("/subjects/" + subject + "/versions/latest", Json.text(numbered));
    return lastId;
  }

  /** The data behind the prefix that names a schema. */
  static byte[] framed(int id, String data) {
    byte[] text = data.replace('\'', '"').getBytes(UTF_8);
    return ByteBuffer.allocate(5 + text.length).put((byte) 0).putInt(id).put(text).array();
  }

  /** Gives each line's {@code status} and {@code body} for its {@code uri}, query included. */
  void script(Path answers) throws IOException {
    Files.readAllLines(answers).stream()
        .map(Json::parse)
        .forEach(each -> scripted.put(each.required("uri").asText(), each));
  }

  void setDown(boolean down) {
    this.down = down;
  }

  /** How many requests came while it was down. */
  int refusals() {
    return refusals.get();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (down) {
        refusals.incrementAndGet();
        exchange.sendResponseHeaders(503, -1);
        return;
      }
      JsonNode line = scripted.get(exchange.getRequestURI().toString());
      if (line != null) {
        send(exchange, line.required("status").asInt(), line.required("body").toString());
        return;
      }
      String answer = answers.get(exchange.getRequestURI().getPath());
      send(
          exchange, answer == null ? 404 : 200, answer == null ? "{\"error_code\":40403}" : answer);
    }
  }

  private static void send(HttpExchange exchange, int status, String text) throws IOException {
    byte[] body = text.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
  }
}
