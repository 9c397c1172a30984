package io.tidewater.cli.init.fields;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The words of a field's name, in lower case, whether it is in snake, kebab or camel case. */
public record FieldNameWords(List<String> all) {
  private static final Pattern BREAK = Pattern.compile("[^\\p{L}\\d]++|(?<=\\p{Ll})(?=\\p{Lu})");
  private static final List<String> ROW =
      List.of("row", "record", "doc", "document", "entity", "object", "resource", "lock", "data");

  public static FieldNameWords of(String name) {
    return new FieldNameWords(
        BREAK
            .splitAsStream(name)
            .filter(word -> !word.isEmpty())
            .map(word -> word.toLowerCase(Locale.ROOT))
            .toList());
  }

  public boolean has(String... words) {
    return Stream.of(words).anyMatch(all::contains);
  }

  public boolean endsIn(String... words) {
    return !all.isEmpty() && List.of(words).contains(all.get(all.size() - 1));
  }

  /** Whether the whole name is one of these, which have {@code _} between their words. */
  public boolean is(String... names) {
    return List.of(names).contains(String.join("_", all));
  }

  public boolean isId() {
    return endsIn("id", "uuid", "guid", "key", "sku", "pk");
  }

  /** Whether this is {@code id}, or for orders {@code order_id}. */
  public boolean isIdOf(String subject) {
    List<String> words = of(subject).all();
    String noun = words.isEmpty() ? "" : words.get(words.size() - 1);
    if (!isId() || all.size() == 1) {
      return is("id", "uuid", "guid", "pk");
    }
    String stem = all.get(all.size() - 2);
    return List.of(stem, stem + "s", stem + "es", stem.replaceFirst("y$", "ies")).contains(noun);
  }

  /** Lower for a likelier key. */
  public int rankAsIdOf(String subject) {
    return is("id") ? 0 : isIdOf(subject) ? 1 : !isId() ? 4 : isReference() ? 3 : 2;
  }

  /** Whether this is the id of someone or something that many records are usually about. */
  public boolean isReference() {
    return isId()
        && (isScope()
            || has(
                "user",
                "session",
                "visitor",
                "account",
                "customer",
                "client",
                "device",
                "sensor",
                "wallet",
                "merchant",
                "member",
                "actor",
                "author",
                "owner",
                "anonymous",
                "parent"));
  }

  /** Whether this is the id of something that numbers its rows by itself. */
  public boolean isScope() {
    return isId()
        && has(
            "tenant",
            "org",
            "organization",
            "organisation",
            "company",
            "workspace",
            "shop",
            "store",
            "warehouse",
            "region",
            "site");
  }

  /** Whether this names the message that carries a row, and not the row. */
  public boolean isIdOfAMessage() {
    return isId()
        && has(
            "event",
            "message",
            "msg",
            "change",
            "request",
            "trace",
            "span",
            "correlation",
            "revision",
            "version",
            "commit");
  }

  /** Whether this names something that happens once. */
  public boolean isIdOfAnEvent() {
    return isId()
        && has("event", "message", "msg", "click", "view", "impression", "entry", "idempotency");
  }

  /** Whether a column of this name is often part of a primary key. */
  public boolean isKeyPart() {
    return isId()
        || endsIn("no", "nr", "num", "number", "line", "code", "seq", "position", "index");
  }

  /** Whether this says what a record does to its row, or else what kind of event it is. */
  public boolean isOperation() {
    return is("op", "operation", "op_type", "change_type") || isKind();
  }

  public boolean isKind() {
    return is("action", "type", "event", "event_type", "event_name", "kind");
  }

  /** Whether this is a sum that is added or taken away, as opposed to a balance. */
  public boolean isMovement() {
    return has("amount", "delta", "debit", "credit");
  }

  /** Whether this counts the versions of the row with that id. A sequence number counts events. */
  public boolean isRevisionOf(FieldNameWords id) {
    return has("revision", "rev", "version", "ver")
        && hasOnly(id, "revision", "rev", "version", "ver", "no", "num", "number");
  }

  public boolean isUpdatedAt(FieldNameWords id) {
    return has("updated", "update", "modified", "changed")
        && hasOnly(
            id,
            "updated",
            "update",
            "modified",
            "changed",
            "last",
            "at",
            "on",
            "time",
            "timestamp",
            "ts",
            "date",
            "ms",
            "utc");
  }

  public boolean isCreatedAt(FieldNameWords id) {
    return has("created", "create", "creation", "inserted")
        && hasOnly(
            id,
            "created",
            "create",
            "creation",
            "inserted",
            "at",
            "on",
            "time",
            "timestamp",
            "ts",
            "date",
            "ms",
            "utc");
  }

  /** Whether this would be the time at which a record was passed on. */
  public boolean isDeliveryTime() {
    return has("received", "ingested", "processed", "loaded", "emitted", "produced");
  }

  // So that order_version is the order's, and terms_version is not.
  private boolean hasOnly(FieldNameWords id, String... words) {
    return all.stream()
        .allMatch(
            word -> List.of(words).contains(word) || id.all.contains(word) || ROW.contains(word));
  }

  public boolean isRevision() {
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
