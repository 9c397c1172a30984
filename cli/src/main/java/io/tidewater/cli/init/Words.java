package io.tidewater.cli.init;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The words of a field's name, in lower case, whether it is in snake, kebab or camel case. */
record Words(List<String> all) {
  private static final Pattern BREAK = Pattern.compile("[^\\p{L}\\d]++|(?<=\\p{Ll})(?=\\p{Lu})");

  static Words of(String name) {
    return new Words(
        BREAK
            .splitAsStream(name)
            .filter(word -> !word.isEmpty())
            .map(word -> word.toLowerCase(Locale.ROOT))
            .toList());
  }

  boolean has(String... words) {
    return Stream.of(words).anyMatch(all::contains);
  }

  boolean endsIn(String... words) {
    return !all.isEmpty() && List.of(words).contains(all.get(all.size() - 1));
  }

  /** Whether the whole name is one of these, which have {@code _} between their words. */
  boolean is(String... names) {
    return List.of(names).contains(String.join("_", all));
  }

  boolean isId() {
    return endsIn("id", "uuid", "guid", "key", "sku", "pk");
  }

  boolean isRevision() {
    return (endsIn("revision", "rev", "version", "ver", "seq", "sequence", "seqno", "lsn")
            || (has("revision", "version", "seq", "sequence") && endsIn("no", "num", "number")))
        && !has("app", "api", "schema", "os", "sdk", "client", "protocol", "browser", "spec");
  }

  boolean isTime() {
    return !isId()
        && !has("elapsed", "duration", "latency", "cpu", "total")
        && (has("time", "timestamp", "ts", "datetime", "date", "epoch")
            || endsIn("at", "on", "t", "created", "updated", "modified", "expires", "since"));
  }

  boolean isMoney() {
    return has(
            "price",
            "amount",
            "cost",
            "total",
            "subtotal",
            "fee",
            "balance",
            "tax",
            "salary",
            "revenue",
            "fare",
            "tip",
            "discount",
            "usd",
            "eur")
        && !has("rate", "ratio", "time", "seconds", "ms", "weight", "distance");
  }
}
