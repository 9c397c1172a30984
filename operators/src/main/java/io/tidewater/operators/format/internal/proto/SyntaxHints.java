package io.tidewater.operators.format.internal.proto;

import java.util.Objects;

/** Adds to the parser's faults the causes that it does not name. */
final class SyntaxHints {
  private SyntaxHints() {}

  /** Takes the text of the line that has the fault. */
  static String explain(String fault, String line) {
    if (fault.startsWith("edition")) {
      return "editions are not supported; write the file as proto3 or proto2";
    } else if (fault.matches("unexpected label: (string|bytes|bool|float|double|\\w*(32|64))")) {
      return fault
          + "; without syntax = \"proto3\", a field must be optional, required or repeated";
    } else if (!fault.startsWith("expected")) {
      return fault;
    }
    String code = line.split("//|/\\*", 2)[0].stripLeading();
    if (code.startsWith("```")) {
      return "this line is a Markdown code fence; remove the lines with ```";
    } else if (code.startsWith("#")) {
      return fault + "; a comment begins with //, not with #";
    } else if (code.matches("\\{\\s*\".*")) {
      return "this is JSON; if a registry gave it, save only the text in its field schema";
    }
    return code.codePoints()
        .filter(each -> each > '~' || (each < ' ' && each != '\t'))
        .mapToObj(
            each ->
                fault
                    + "; the line has "
                    + nameOf(each)
                    + ", which only a string or a comment may hold")
        .findFirst()
        .orElse(fault);
  }

  private static String nameOf(int codePoint) {
    return "U+%04X %s"
        .formatted(codePoint, Objects.requireNonNullElse(Character.getName(codePoint), ""))
        .strip();
  }
}
