package io.tidewater.sinks.internal.parquet;

import java.io.IOException;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.PositionOutputStream;

/** One of Iceberg's files, as Parquet wants it. */
record ParquetOutput(OutputFile file)
    implements org.apache.iceberg.shaded.org.apache.parquet.io.OutputFile {
  @Override
  public PositionOutputStream create(long blockSizeHint) {
    return adapt(file.create());
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) {
    return adapt(file.createOrOverwrite());
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }

  private static PositionOutputStream adapt(org.apache.iceberg.io.PositionOutputStream stream) {
    return new DelegatingPositionOutputStream(stream) {
      @Override
      public long getPos() throws IOException {
        return stream.getPos();
      }
    };
  }
}
