package io.tidewater.sinks.internal.files;

import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** A file to write that reports another location than the one it was opened by. */
public record AliasedOutputFile(String location, OutputFile file) implements OutputFile {
  @Override
  public PositionOutputStream create() {
    return file.create();
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return file.createOrOverwrite();
  }

  @Override
  public InputFile toInputFile() {
    return new AliasedInputFile(location, file.toInputFile());
  }

  @Override
  public String toString() {
    return location;
  }
}
