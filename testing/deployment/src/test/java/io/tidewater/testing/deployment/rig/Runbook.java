package io.tidewater.testing.deployment.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The {@code sh} blocks of a page, by section. A section is named by its headings below the title,
 * as in {@code ("With the Flink CLI", "If the job is failing")}, and leaves out its subsections.
 */
public final class Runbook {
  public static final String CLI = "With the Flink CLI";
  public static final String OPERATOR = "With the operator";
  public static final String VERIFY = "Verify";

  private final Path page;
  private final Map<List<String>, List<String>> sections = new LinkedHashMap<>();

  /** The page {@code docs/runbooks/<name>.md}. */
  public static Runbook named(String name) {
    return new Runbook(Artifacts.checkout().resolve("docs/runbooks/" + name + ".md"));
  }

  public Runbook(Path page) {
    this.page = page;
    List<String> headings = new ArrayList<>();
    var lines = Child.read(page).lines().iterator();
    while (lines.hasNext()) {
      String line = lines.next();
      if (line.matches("##+ .*")) {
        int depth = line.indexOf(' ') - 2;
        headings.subList(Math.min(depth, headings.size()), headings.size()).clear();
        headings.add(line.substring(depth + 3).strip());
        sections.putIfAbsent(List.copyOf(headings), new ArrayList<>());
      } else if (line.strip().startsWith("```")) {
        StringBuilder block = new StringBuilder();
        for (String code = lines.next(); !code.strip().equals("```"); code = lines.next()) {
          // A block in a list is indented as far as its fence.
          block.append(code.indent(-line.indexOf('`'))).append(code.isEmpty() ? "\n" : "");
        }
        if (line.strip().equals("```sh")) {
          sections
              .computeIfAbsent(List.copyOf(headings), unused -> new ArrayList<>())
              .add(block.toString());
        }
      }
    }
  }

  /** Every section's headings, in order. */
  public List<List<String>> sections() {
    return List.copyOf(sections.keySet());
  }

  /** Every line of every block, with lines that end in a backslash joined to the next. */
  public List<String> commands() {
    return sections.values().stream()
        .flatMap(List::stream)
        .flatMap(block -> block.replace("\\\n", "").lines())
        .toList();
  }

  /** A section's blocks. Fails if it has none. */
  public List<String> blocks(String... section) {
    List<String> blocks = sections.getOrDefault(List.of(section), List.of());
    assertThat(blocks).as("the sh blocks under %s in %s", List.of(section), page).isNotEmpty();
    return blocks;
  }

  /** A section's blocks as one script, so that their variables carry over. */
  public String script(String... section) {
    return String.join("", blocks(section));
  }

  /** Runs a section's blocks, which must succeed. */
  public Shell.Result run(Shell shell, String... section) {
    return shell.script(script(section)).ok();
  }
}
