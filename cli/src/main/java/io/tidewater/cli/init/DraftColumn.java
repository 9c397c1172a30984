package io.tidewater.cli.init;

import io.tidewater.cli.init.fields.Guess;
import io.tidewater.cli.init.fields.Words;
import java.util.List;

/**
 * A top-level column that the file will have.
 *
 * @param from the path of its field
 */
record DraftColumn(String name, List<String> from, Guess guess) {

  Words words() {
    return Words.of(String.join("_", from));
  }

  String shown() {
    return Yaml.shown(name);
  }
}
