package io.tidewater.jobs.pipeline.yaml.values;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Collects the mistakes of one file. Whoever reports one goes on with a stand-in, so that later
 * mistakes are found too; {@link #throwIfAny} keeps stand-ins from reaching a job.
 */
public final class Problems {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Z}&&[^ ]]");

  private final String file;
  private final String note;
  private final Set<Problem> mistakes = new LinkedHashSet<>();
  private final Set<Problem> advice = new LinkedHashSet<>();

  /** The note ends the suggestion of every mistake. */
  public Problems(String file, String note) {
    this.file = file;
    this.note = note;
  }

  public void add(int line, String cause, String suggestion) {
    mistakes.add(new Problem(file, line, visible(cause), visible(suggestion) + note));
  }

  public void advise(int line, String cause, String suggestion) {
    advice.add(new Problem(file, line, visible(cause), visible(suggestion)));
  }

  /** Adds a mistake after which reading cannot go on, and returns the exception to throw. */
  public InvalidPipelineException fatal(int line, String cause, String suggestion) {
    add(line, cause, suggestion);
    return new InvalidPipelineException(inLineOrder(mistakes));
  }

  public void throwIfAny() {
    if (!mistakes.isEmpty()) {
      throw new InvalidPipelineException(inLineOrder(mistakes));
    }
  }

  public List<Problem> mistakes() {
    return inLineOrder(mistakes);
  }

  public List<Problem> advice() {
    return inLineOrder(advice);
  }

  private static List<Problem> inLineOrder(Set<Problem> problems) {
    return problems.stream().sorted(Comparator.comparingInt(Problem::line)).toList();
  }

  // A pasted no-break space would otherwise make a wrong name look right.
  private static String visible(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> String.format(Locale.ROOT, "<U+%04X>", found.group().codePointAt(0)));
  }

  /** The name of the file, as messages give it. */
  public String file() {
    return file;
  }
}
