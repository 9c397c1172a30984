package io.tidewater.operators.format.internal.proto;

import java.util.function.UnaryOperator;

/** A fault in a {@code .proto} file. */
public final class ProtoException extends Exception {
  private static final long serialVersionUID = 1L;

  private final String file;
  private final int line;
  private final String reason;
  private final boolean lacksImport;

  /** Takes 0 for a fault that is on no line. */
  public ProtoException(String file, int line, String reason) {
    this(file, line, reason, false);
  }

  private ProtoException(String file, int line, String reason, boolean lacksImport) {
    super(file + (line > 0 ? ":" + line : "") + ": " + reason, null, false, false);
    this.file = file;
    this.line = line;
    this.reason = reason;
    this.lacksImport = lacksImport;
  }

  static ProtoException ofMissingImport(String file, int line, String reason) {
    return new ProtoException(file, line, reason, true);
  }

  /** Whether the remedy is to supply another file, and not to correct this one. */
  public boolean lacksImport() {
    return lacksImport;
  }

  /** The same fault, for a reader who knows its file by another name. */
  public ProtoException inFile(UnaryOperator<String> names) {
    return new ProtoException(names.apply(file), line, reason, lacksImport);
  }
}
