package io.tidewater.jobs.decoding;

import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes up expressions that fail on no row of small values. */
final class RandomExpressions {
  /** A type, as a pipeline file and as Flink SQL name it, and the forms of its expressions. */
  enum Sort {
    B(
        "boolean",
        "BOOLEAN",
        "`b`;TRUE;`n` IS NULL",
        "{B} AND {B};{B} OR {B};NOT {B};{B} IS NOT TRUE;{N} < {N};{N} <> {D};{D} >= {D};{S} = {S};{S} > {S};{T} <= {T};{F} > {F};{S} IS NULL;"
            + "{N} BETWEEN {N} AND 40;{N} IN (1, 2, -3, {N});{S} NOT IN ('a', 'Bc');{S} LIKE '%a_';{N} IS DISTINCT FROM {N};ARRAY_CONTAINS(`tags`, {S});REGEXP({S}, '^[a-z]+')"),
    N(
        "long",
        "BIGINT",
        "`n`;`l`;7;-3;`home`.`zip`;CARDINALITY(`tags`);`m`['k']",
        "{N} + {N};{N} - {N};{N} * 3;{N} / NULLIF({N}, 0);MOD({N}, 7);- {N};ABS({N});CHAR_LENGTH({S});POSITION('a' IN {S});EXTRACT(HOUR FROM {T});"
            + "CAST({D} AS BIGINT);TRY_CAST({S} AS INT);TIMESTAMPDIFF(MINUTE, {T}, {T});GREATEST({N}, {N})"),
    D(
        "decimal(30,4)",
        "DECIMAL(30,4)",
        "`d`;`e`;0.01;12.345",
        "{D} + {D};{D} - {N};{D} * 1.5;{N} * 0.01;{D} / 7;{D} / NULLIF(`d`, 0);ROUND({D}, 1);FLOOR({D});ABS({D});CAST({N} AS DECIMAL(18,2))"),
    F("double", "DOUBLE", "`f`;2.5e0", "{F} * {N};{F} - {D};SQRT(ABS({F}));CAST({D} AS DOUBLE)"),
    S(
        "string",
        "STRING",
        "`s`;`home`.`city`;`tags`[1];'a';'it''s'",
        "{S} || {S};UPPER({S});LOWER({S});TRIM({S});SUBSTRING({S} FROM 2 FOR 3);REPLACE({S}, 'a', 'é');CONCAT_WS('-', {S}, {S});LPAD({S}, 5, '*');"
            + "MD5({S});CAST({N} AS STRING);CAST(`d` AS STRING);CAST(`at` AS STRING);DATE_FORMAT({T}, 'yyyy-MM-dd HH');REGEXP_REPLACE({S}, '[aeiou]', '_');SPLIT_INDEX({S}, ' ', 0)"),
    T(
        "timestamptz",
        "TIMESTAMP_LTZ(6)",
        "`at`;CAST(`local` AS TIMESTAMP_LTZ(6))",
        "{T} + INTERVAL '90' MINUTE;{T} - INTERVAL '1' MONTH;FLOOR({T} TO HOUR);TIMESTAMPADD(DAY, 3, {T})");

    final String column;
    final String sql;
    private final String leaves;
    private final String forms;

    Sort(String column, String sql, String leaves, String forms) {
      this.column = column;
      this.sql = sql;
      this.leaves = leaves;
      this.forms =
          forms
              + ";CASE WHEN {B} THEN {X} ELSE {X} END;CASE WHEN {B} THEN {X} END;COALESCE({X}, {X})"
                  .replace("X", name());
    }
  }

  private static final Pattern HOLE = Pattern.compile("\\{(.)}");

  private RandomExpressions() {}

  static String of(Sort sort, int depth, Random random) {
    String[] choices = (depth == 0 ? sort.leaves : sort.forms).split(";", -1);
    return HOLE.matcher(choices[random.nextInt(choices.length)])
        .replaceAll(
            hole ->
                Matcher.quoteReplacement(
                    "(" + of(Sort.valueOf(hole.group(1)), random.nextInt(depth), random) + ")"));
  }
}
