package io.tidewater.cli.init;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.decode.RowShape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Whatever well-formed records a sample has, the file that is inferred takes them all, and drops
 * none that a table should keep.
 */
@Tag("slow")
class RandomSamplesTest extends InitCase {
  private static final List<String> NAMES =
      List.of(
          "id",
          "ID",
          "order_id",
          "${X} id",
          "a, b)_id",
          "revision",
          "op",
          "deleted",
          "ts",
          "Ts",
          "updated_at",
          "updated_at_day",
          "a.b_at",
          "price",
          "a",
          "A",
          "a.b",
          "b",
          "a.element",
          "",
          " ",
          "_extra",
          "_KAFKA_offset",
          "_pos",
          "_deleted_at",
          "${HOME}",
          "<<",
          "~",
          "#\n- x",
          "type",
          "from",
          "struct",
          "12",
          "2026-01-01",
          "İ",
          "i",
          "ß",
          "SS",
          "ſ",
          "s",
          "😀",
          "x".repeat(2000));
  private static final List<List<String>> KINDS =
      Stream.of(
              "1;2;3;-0",
              "'1';'2';'007'",
              "1.50;2.25;0.00",
              "0.1;1e-7;3;1E+30;0e0",
              "9223372036854775808;0.12345678901234567890123;1e999;1e-999",
              "true;false;'true'",
              "'put';'delete';'';'${X}'",
              "'2020-01-01';'0000-01-01';'9999-12-31'",
              "'2020-01-01T00:00:00Z';'0001-01-01 10:00+01';1700000000;'1700000000123'",
              "'2020-01-01T00:00:00';'2020-01-01 00:00:00.123456789'",
              "1700000000;1700000000.5;1700000000123456789;4000000000")
          .map(kind -> List.of(kind.replace('\'', '"').split(";")))
          .toList();

  private Random random;

  @Test
  void everyRecordIsTaken() throws IOException {
    for (long seed : seeds()) {
      random = new Random(seed);
      Supplier<String> objects = objects(0);
      // One field that can always be a column.
      String text =
          Stream.generate(objects)
              .limit(1 + random.nextInt(8))
              .map(object -> "{\"n\":1" + (object.equals("{}") ? "" : ",") + object.substring(1))
              .collect(Collectors.joining("\n"));
      Path sample = write(text);

      Outcome inferred = cli().run("init", sample).exits(0);
      Outcome checked = check(inferred.out(), sample);

      assertThat(inferred.err()).as("seed %s", seed).isEmpty();
      assertThat(checked.exitCode())
          .as("seed %s%n%s%n%s%n%s", seed, text, inferred.out(), checked)
          .isZero();
      String offered = asOffered(inferred.out());
      if (!offered.equals(inferred.out())) {
        Outcome upserted = check(offered, sample);
        assertThat(upserted.exitCode())
            .as("seed %s%n%s%n%s%n%s", seed, text, offered, upserted)
            .isZero();
      }
    }
  }

  @Test
  void noRowOfASourceIsLost() throws IOException {
    for (long seed : seeds()) {
      var source = new SourceModel(new Random(seed));
      Path sample =
          Files.move(
              write(source.sample()),
              directory.resolve("things.jsonl"),
              StandardCopyOption.REPLACE_EXISTING);
      Object[] options = source.hasKafkaKeys ? new Object[] {"--envelope"} : new Object[0];

      String yaml =
          cli()
              .run(Stream.concat(Stream.of("init", sample), Stream.of(options)).toArray())
              .exits(0)
              .out();
      Outcome checked = check(yaml, sample, options);

      String story = "seed %s%n%s%n%s%n%s".formatted(seed, source.sample(), yaml, checked);
      assertThat(checked.exitCode()).as(story).isZero();
      RowShape shape =
          PipelineFile.read(directory.resolve("pipeline.yaml"), Map.of())
              .pipeline()
              .target()
              .rows();
      Set<Integer> kept = rowsKept(shape, checked);
      assertThat(kept).as(story).containsAll(source.rows());
      if (shape.removesRows()) {
        assertThat(kept).as(story).isEqualTo(source.rows());
        assertThat(shape.orderBy()).as(story).containsAnyOf("_kafka_offset", "_source_position");
      }
      if (source.hasKafkaKeys) {
        assertThat(shape.key()).as(story).isEqualTo(source.key);
      }
    }
  }

  /** The sample is in order, so the last record of a key wins. */
  private static Set<Integer> rowsKept(RowShape shape, Outcome checked) {
    Map<Object, Integer> table = new HashMap<>();
    for (String line : checked.lines()) {
      JsonNode fate = Json.parse(line);
      JsonNode values = fate.has("key") ? fate.get("key") : fate.path("row");
      Object key = shape.key().isEmpty() ? line : shape.key().stream().map(values::path).toList();
      if (fate.has("row")) {
        table.put(key, values.required(SourceModel.SERIAL).asInt());
      } else {
        table.remove(key);
      }
    }
    return Set.copyOf(table.values());
  }

  private static long[] seeds() {
    long first = Long.getLong("seed", 20260302);
    System.out.println("RandomSamplesTest: -Dseed=" + first);
    return LongStream.range(first, first + Integer.getInteger("seeds", 150)).toArray();
  }

  private Supplier<String> objects(int depth) {
    Map<String, Supplier<String>> fields = new LinkedHashMap<>();
    for (int left = random.nextInt(depth == 0 ? 12 : 5); left > 0; left--) {
      Supplier<String> values = values(depth + 1);
      String name = Json.text(pick(NAMES));
      boolean optional = random.nextInt(3) == 0;
      fields.put(name, () -> optional && random.nextBoolean() ? "" : name + ":" + values.get());
    }
    return () ->
        fields.values().stream()
            .map(Supplier::get)
            .filter(field -> !field.isEmpty())
            .collect(Collectors.joining(",", "{", "}"));
  }

  private Supplier<String> values(int depth) {
    int choice = depth > 3 ? Integer.MAX_VALUE : random.nextInt(10);
    if (choice <= 1) {
      return objects(depth);
    }
    if (choice == 2) {
      Supplier<String> items = values(depth + 1);
      return () -> Stream.generate(items).limit(random.nextInt(3)).toList().toString();
    }
    if (choice <= 4) {
      List<Supplier<String>> mix =
          List.of(values(depth + 1), choice == 3 ? values(depth + 1) : () -> "null");
      return () -> pick(mix).get();
    }
    List<String> kind = pick(KINDS);
    return () -> pick(kind);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
