package io.tidewater.cli.init;

import io.tidewater.cli.init.fields.FieldNameWords;
import io.tidewater.cli.init.fields.TypeGuess;
import java.util.List;

/**
 * A top-level column that the file will have.
 *
 * @param from the path of its field
 */
record DraftColumn(String name, List<String> from, TypeGuess guess) {

  FieldNameWords words() {
    return FieldNameWords.of(String.join("_", from));
  }

  String shown() {
    return YamlWriter.shown(name);
  }
}
