package io.tidewater.cli.init.columns;

import io.tidewater.cli.init.fields.FieldNameWords;
import io.tidewater.cli.init.fields.TypeGuess;
import io.tidewater.cli.init.text.YamlWriter;
import java.util.List;

/**
 * A top-level column that the file will have.
 *
 * @param from the path of its field
 */
public record DraftColumn(String name, List<String> from, TypeGuess guess) {

  public FieldNameWords words() {
    return FieldNameWords.of(String.join("_", from));
  }

  public String shown() {
    return YamlWriter.shown(name);
  }
}
