package io.tidewater.cli.waiting;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Whether a table was complete when it was last looked at.
 *
 * @param obstacle why it was not, as the end of a sentence; null if it was
 * @param isHopeless whether waiting cannot end the obstacle, which is then in whole sentences
 * @param proviso sentences on what it lacks although it is complete, each after a space
 */
public record TableReadiness(
    String table, @Nullable String obstacle, boolean isHopeless, String proviso) {
  static TableReadiness hinderedBy(String table, String obstacle) {
    return new TableReadiness(table, obstacle, false, "");
  }

  public boolean isComplete() {
    return obstacle == null;
  }

  public String text(Instant until) {
    return isComplete()
        ? "Table %s is complete up to %s.%s".formatted(table, until, proviso)
        : "Table %s is not complete up to %s%s".formatted(table, until, why());
  }

  /** What follows "not complete up to" and the instant. */
  public String why() {
    return isHopeless ? ". " + obstacle : ": " + obstacle + ".";
  }

  public ObjectNode json() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("table", table)
        .put("complete", isComplete())
        .put("reason", obstacle)
        .put("note", proviso.isEmpty() ? null : proviso.strip());
  }
}
