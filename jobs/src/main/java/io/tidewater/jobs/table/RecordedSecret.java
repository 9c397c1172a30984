package io.tidewater.jobs.table;

import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.Tokens;
import java.util.List;
import java.util.Map;

/** The table property that tells whether tokens were made with the same secret. */
final class RecordedSecret {
  static final String PROPERTY = "tidewater.secret-check";

  private static final int CHARACTERS = 16;

  private RecordedSecret() {}

  static Map<String, String> properties(RowShape rows) {
    String secret = rows.privacy().secret();
    return secret.isEmpty()
            || rows.columns().stream().noneMatch(column -> column.options().tokenized())
        ? Map.of()
        : Map.of(PROPERTY, new Tokens(secret).of(PROPERTY).substring(0, CHARACTERS));
  }

  static List<String> differences(WantedTable table, Map<String, String> recorded) {
    String wanted = table.tokens().get(PROPERTY);
    return wanted == null || wanted.equals(recorded.getOrDefault(PROPERTY, wanted))
        ? List.of()
        : List.of(
            "the table's tokens were made with another TIDEWATER_SECRET, so new ones would not match them; use that secret, or unset the table property "
                + PROPERTY);
  }
}
