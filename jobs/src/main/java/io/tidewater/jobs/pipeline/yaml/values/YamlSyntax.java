package io.tidewater.jobs.pipeline.yaml.values;

import io.tidewater.jobs.text.UnicodeText;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/** Parses text into one YAML document. The library's messages quote the file, so none is shown. */
public final class YamlSyntax {
  public static final int MAX_DEPTH = 128;

  private static final Pattern STANDARD_TAG =
      Pattern.compile("tag:yaml\\.org,2002:(str|int|float|bool|map|seq)");

  private YamlSyntax() {}

  public static Node compose(String text, Problems problems) {
    LoadSettings settings =
        LoadSettings.builder()
            // In one piece: refilling is slow for long values and can split a surrogate pair.
            .setBufferSize(text.length() + 1)
            // ValueTree limits what aliases expand to, which is what costs.
            .setMaxAliasesForCollections(Integer.MAX_VALUE)
            .build();
    try {
      checkEvents(new Parse(settings).parseString(text), problems);
      return onlyDocument(new Compose(settings).composeAllFromString(text), problems);
    } catch (MarkedYamlEngineException e) {
      throw SyntaxErrors.explain(e, text, problems);
    } catch (ReaderException e) {
      throw problems.fatal(
          UnicodeText.lineOf(text, e.getCodePoint()),
          "this line has a control character, which YAML does not allow",
          "remove it, and check that this is a text file");
    } catch (YamlEngineException | IllegalArgumentException e) {
      throw problems.fatal(
          1, "the file is not valid YAML", "check its % directives and its backslash escapes");
    }
  }

  static int line(Optional<Mark> mark) {
    return mark.map(Mark::getLine).orElse(0) + 1;
  }

  static InvalidPipelineException tooDeep(int line, Problems problems) {
    return problems.fatal(
        line,
        "the file is nested more than " + MAX_DEPTH + " levels deep",
        "nest less, and check that no alias refers to a block that contains it");
  }

  // Composing recurses, so depth is checked first, on the flat stream of events.
  private static void checkEvents(Iterable<Event> events, Problems problems) {
    int depth = 0;
    for (Event event : events) {
      Optional<String> tag = Optional.empty();
      if (event instanceof CollectionStartEvent start) {
        tag = start.getTag();
        if (++depth > MAX_DEPTH) {
          throw tooDeep(line(event.getStartMark()), problems);
        }
      } else if (event instanceof CollectionEndEvent) {
        depth--;
      } else if (event instanceof ScalarEvent scalar) {
        tag = scalar.getTag();
      }
      if (tag.isPresent() && !STANDARD_TAG.matcher(tag.get()).matches()) {
        throw problems.fatal(
            line(event.getStartMark()),
            "a value begins with '!', which YAML takes for a tag",
            "put the value in quotes");
      }
    }
  }

  private static Node onlyDocument(Iterable<Node> documents, Problems problems) {
    Node only = null;
    for (Node document : documents) {
      if (document instanceof ScalarNode scalar && scalar.getValue().isEmpty()) {
        continue;
      }
      if (only != null) {
        throw problems.fatal(
            line(document.getStartMark()),
            "a second YAML document begins here",
            "keep one pipeline in a file, with no --- inside it");
      }
      only = document;
    }
    if (only == null) {
      throw problems.fatal(
          1, "the file is empty", "a pipeline needs name, job, source, columns, event-time, table");
    }
    return only;
  }
}
