package io.tidewater.sinks.internal.files;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/**
 * Gathers small writes. Parquet writes a footer byte by byte, and on a local file each is a system
 * call.
 */
public record BufferedOutputFile(OutputFile file) implements OutputFile {
  @Override
  public PositionOutputStream create() {
    return new Buffered(file.create());
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return new Buffered(file.createOrOverwrite());
  }

  @Override
  public String location() {
    return file.location();
  }

  @Override
  public InputFile toInputFile() {
    return file.toInputFile();
  }

  private static final class Buffered extends PositionOutputStream {
    private final OutputStream out;
    private long position;
    private boolean isClosed;

    Buffered(OutputStream direct) {
      this.out = new BufferedOutputStream(direct);
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      requireOpen();
      out.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      requireOpen();
      out.write(bytes, from, length);
      position += length;
    }

    @Override
    public void flush() throws IOException {
      out.flush();
    }

    @Override
    public void close() throws IOException {
      isClosed = true;
      out.close();
    }

    /** The buffer would take the bytes, and lose them. */
    private void requireOpen() throws IOException {
      if (isClosed) {
        throw new IOException("The file is closed");
      }
    }
  }
}
