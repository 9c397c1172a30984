package io.tidewater.operators.format.internal.proto;

import java.util.function.UnaryOperator;

/** A fault in a {@code .proto} file. */
public final class ProtoException extends Exception {
  private static final long serialVersionUID = 1L;

  private final String file;
  private final int line;
  private final String reason;

  /** Takes 0 for a fault that is on no line. */
  public ProtoException(String file, int line, String reason) {
    super(file + (line > 0 ? ":" + line : "") + ": " + reason, null, false, false);
    this.file = file;
    this.line = line;
    this.reason = reason;
  }

  /** The same fault, for a reader who knows its file by another name. */
  public ProtoException inFile(UnaryOperator<String> names) {
    return new ProtoException(names.apply(file), line, reason);
  }
}
