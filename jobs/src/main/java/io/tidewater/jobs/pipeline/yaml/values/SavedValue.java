package io.tidewater.jobs.pipeline.yaml.values;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A {@link Value} that can be edited, sent to another process and read again. Its variables are
 * filled in, so take out what may hold a secret before you send it.
 */
public sealed interface SavedValue extends Serializable {
  int line();

  /** The value at this path of a file, which reports to these problems. */
  Value restore(String path, Problems problems);

  static SavedValue of(Value value) {
    if (value.content() instanceof Value.Text text) {
      return new SavedText(value.line(), text.text(), text.shown());
    }
    if (value.content() instanceof Value.Items list) {
      return new SavedList(value.line(), list.items().stream().map(SavedValue::of).toList());
    }
    if (value.content() instanceof Value.Entries map) {
      Map<String, SavedValue> entries = new LinkedHashMap<>();
      map.entries().forEach((name, entry) -> entries.put(name, of(entry)));
      return new SavedMap(value.line(), entries);
    }
    return new SavedNothing(value.line(), (Value.Nothing) value.content());
  }

  static SavedValue text(int line, String text) {
    return new SavedText(line, text, text);
  }

  static SavedValue texts(int line, List<String> texts) {
    return new SavedList(line, texts.stream().map(text -> text(line, text)).toList());
  }

  /** A scalar. */
  record SavedText(int line, String text, String shown) implements SavedValue {
    @Override
    public Value restore(String path, Problems problems) {
      return new Value(path, line, new Value.Text(text, shown), problems);
    }
  }

  /** A list. */
  record SavedList(int line, List<SavedValue> items) implements SavedValue {
    @Override
    public Value restore(String path, Problems problems) {
      List<Value> restored = items.stream().map(item -> item.restore(path, problems)).toList();
      return new Value(path, line, new Value.Items(restored), problems);
    }
  }

  /** No value. */
  record SavedNothing(int line, Value.Nothing why) implements SavedValue {
    @Override
    public Value restore(String path, Problems problems) {
      return new Value(path, line, why, problems);
    }
  }

  /** A map. The paths that its methods take are those of options, with dots between the names. */
  record SavedMap(int line, Map<String, SavedValue> entries) implements SavedValue {
    @Override
    public Value restore(String path, Problems problems) {
      Map<String, Value> restored = new LinkedHashMap<>();
      entries.forEach(
          (name, entry) ->
              restored.put(
                  name, entry.restore(path.isEmpty() ? name : path + "." + name, problems)));
      return new Value(path, line, new Value.Entries(restored), problems);
    }

    /** An option with nothing after its colon counts as absent. */
    public Optional<SavedValue> get(String path) {
      String[] names = path.split("\\.", 2);
      SavedValue entry = entries.get(names[0]);
      if (names.length > 1) {
        return entry instanceof SavedMap block ? block.get(names[1]) : Optional.empty();
      }
      return entry instanceof SavedNothing nothing && nothing.why == Value.Nothing.EMPTY
          ? Optional.empty()
          : Optional.ofNullable(entry);
    }

    /** Leaves a block that is no map as it is, so that reading it reports that. */
    public SavedMap with(String path, SavedValue value) {
      String[] names = path.split("\\.", 2);
      Map<String, SavedValue> changed = new LinkedHashMap<>(entries);
      if (names.length == 1) {
        changed.put(path, value);
      } else if (get(names[0]).orElse(new SavedMap(line, Map.of())) instanceof SavedMap block) {
        changed.put(names[0], block.with(names[1], value));
      }
      return new SavedMap(line, changed);
    }

    public SavedMap without(String path) {
      String[] names = path.split("\\.", 2);
      Map<String, SavedValue> changed = new LinkedHashMap<>(entries);
      if (names.length == 1) {
        changed.remove(path);
      } else if (entries.get(names[0]) instanceof SavedMap block) {
        changed.put(names[0], block.without(names[1]));
      }
      return new SavedMap(line, changed);
    }
  }
}
