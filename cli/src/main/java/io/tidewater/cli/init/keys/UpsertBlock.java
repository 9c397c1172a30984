package io.tidewater.cli.init.keys;

import io.tidewater.cli.init.columns.DraftColumn;
import io.tidewater.cli.init.text.YamlWriter;
import io.tidewater.operators.decode.SystemColumns;
import java.util.ArrayList;
import java.util.List;

/** The {@code upsert} block, which is either in force or offered as a comment. */
public final class UpsertBlock {
  private final List<String> key;
  private final List<String> lines = new ArrayList<>();

  UpsertBlock(List<String> key, String note) {
    this.key = key;
    add("key: " + YamlWriter.list(key), note);
  }

  public List<String> key() {
    return key;
  }

  public void orderBy(List<String> columns, String note) {
    add("order-by: " + YamlWriter.list(columns), note);
  }

  public void orderAsKafka(String why) {
    orderBy(List.of(SystemColumns.OFFSET.name()), "the last in Kafka wins, since " + why);
  }

  void partial(DraftColumn lost) {
    add(
        "partial: true",
        "a record that lacks a field, such as " + lost.shown() + ", leaves its column alone");
  }

  public void deleteWhen(DeleteMark mark) {
    add("delete-when: " + mark.setting(), "such a record removes its row");
  }

  public void write(YamlWriter yaml) {
    yaml.gap();
    yaml.line(0, "upsert:");
    lines.forEach(line -> yaml.line(1, line));
  }

  /** Writes it as a comment, below a sentence on what else the user must do. */
  void offer(YamlWriter yaml, String steps) {
    yaml.gap();
    yaml.comment(
        0,
        "To keep only the newest record of each key, %s, and uncomment these lines."
            .formatted(steps));
    yaml.line(0, "# upsert:");
    lines.forEach(line -> yaml.line(0, "#   " + line));
  }

  private void add(String setting, String note) {
    lines.add(note.isEmpty() ? setting : setting + "  # " + note);
  }
}
