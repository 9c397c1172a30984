package io.tidewater.operators.format.internal.registry;

/** The names of subjects. One outside the default context begins with it: {@code :.eu:a-value}. */
public final class SubjectNames {
  private static final String DEFAULT_CONTEXT = ":.:";

  private SubjectNames() {}

  /** Such as {@code :.eu:}; empty for the default context. */
  static String contextOf(String subject) {
    String prefix = prefixOf(subject);
    return prefix.equals(DEFAULT_CONTEXT) ? "" : prefix;
  }

  public static String withoutContext(String subject) {
    return subject.substring(prefixOf(subject).length());
  }

  /** The subject in the parent's context, unless it names one of its own. */
  public static String beside(String parent, String subject) {
    return contextOf(subject).isEmpty() ? contextOf(parent) + withoutContext(subject) : subject;
  }

  private static String prefixOf(String subject) {
    return subject.startsWith(":.") ? subject.substring(0, subject.indexOf(':', 1) + 1) : "";
  }
}
