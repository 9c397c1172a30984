package io.tidewater.cli.init;

import java.util.List;
import java.util.Map;

/** A JSON value, with the exact text of its numbers. */
sealed interface Node {
  Node NULL = new Null();

  record Null() implements Node {}

  record Scalar(String text, boolean quoted) implements Node {}

  record Items(List<Node> items) implements Node {}

  record Fields(Map<String, Node> fields) implements Node {
    Node get(String name) {
      return fields.getOrDefault(name, NULL);
    }

    /** The text of a field; empty if it is missing, null or nested. */
    String text(String name) {
      return get(name) instanceof Scalar scalar ? scalar.text() : "";
    }
  }
}
