package io.tidewater.cli.debezium;

import static java.util.stream.Collectors.joining;

import io.tidewater.cli.testing.Json;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A column of the database's tables, with a maker of values in PostgreSQL's text form. */
record PostgresColumn(String name, String type, Function<Random, Object> values) {
  /** PostgreSQL moves values out of a row that is over about 2 kB, if they do not compress. */
  private static final int LARGE = 2400;

  private static final List<String> WORDS =
      List.of("", " ", "null", "12", "it's", "a \"b\" \\", "two\nlines", "Tromsø", "潮", "🌊");

  /** Columns whose values are often large enough to be stored apart (TOAST). */
  static final List<PostgresColumn> LARGE_ONES =
      List.of(
          new PostgresColumn("body", "text", PostgresColumn::text),
          new PostgresColumn("image", "bytea", r -> "\\x" + HexFormat.of().formatHex(bytes(r))),
          new PostgresColumn("document", "jsonb", r -> Json.text(Map.of("text", text(r)))),
          new PostgresColumn("tags", "text[]", r -> "{a,NULL,\"%s\"}".formatted(text(r))),
          new PostgresColumn("readings", "integer[]", PostgresColumn::integers));

  static final List<PostgresColumn> SMALL_ONES =
      List.of(
          new PostgresColumn("word", "varchar(20)", r -> WORDS.get(r.nextInt(WORDS.size()))),
          new PostgresColumn("flag", "boolean", Random::nextBoolean),
          new PostgresColumn("small", "smallint", r -> (short) r.nextInt()),
          new PostgresColumn("medium", "integer", Random::nextInt),
          new PostgresColumn("big", "bigint", Random::nextLong),
          new PostgresColumn("weight", "real", r -> orSpecial(r, (float) r.nextGaussian())),
          new PostgresColumn("ratio", "float8", r -> orSpecial(r, r.nextGaussian() * 1e20)),
          new PostgresColumn("price", "numeric(12,2)", r -> BigDecimal.valueOf(r.nextInt(), 2)),
          new PostgresColumn(
              "total", "numeric(38,10)", r -> new BigDecimal(new BigInteger(120, r), 10).negate()),
          new PostgresColumn(
              "share", "numeric", r -> BigDecimal.valueOf(r.nextInt(), r.nextInt(5))),
          new PostgresColumn("born", "date", PostgresColumn::date),
          new PostgresColumn("opens", "time", PostgresColumn::time),
          new PostgresColumn("seen", "timestamp", PostgresColumn::timestamp),
          new PostgresColumn("seen_roughly", "timestamp(3)", PostgresColumn::timestamp),
          new PostgresColumn(
              "paid", "timestamptz", r -> timestamp(r) + "" + ZoneOffset.ofHours(r.nextInt(-9, 9))),
          new PostgresColumn("token", "uuid", r -> new UUID(r.nextLong(), r.nextLong())),
          new PostgresColumn("mood", "mood", r -> r.nextBoolean() ? "calm" : "rough"));

  static final PostgresColumn ADDED = new PostgresColumn("added", "text", PostgresColumn::text);

  String definition() {
    return name + " " + type;
  }

  @Nullable String next(Random random) {
    return random.nextInt(8) == 0 ? null : values.apply(random).toString();
  }

  private static byte[] bytes(Random random) {
    byte[] bytes = new byte[random.nextInt(3) == 0 ? LARGE : random.nextInt(8)];
    random.nextBytes(bytes);
    return bytes;
  }

  private static String text(Random random) {
    return Base64.getEncoder().encodeToString(bytes(random));
  }

  private static String integers(Random random) {
    return Stream.generate(() -> String.valueOf(random.nextInt()))
        .limit(bytes(random).length / Integer.BYTES)
        .collect(joining(",", "{", "}"));
  }

  private static Object orSpecial(Random random, Number number) {
    return random.nextInt(10) > 0
        ? number
        : List.of("NaN", "Infinity", "-Infinity").get(random.nextInt(3));
  }

  private static LocalDate date(Random random) {
    return LocalDate.ofEpochDay(random.nextInt(-20_000, 60_000));
  }

  private static LocalTime time(Random random) {
    return LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000L) * 1000);
  }

  private static LocalDateTime timestamp(Random random) {
    return date(random).atTime(time(random));
  }
}
