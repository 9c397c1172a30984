package io.tidewater.sinks.internal.changes;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Counted rows in a scratch file, which is gone once it is closed or its process has ended. */
final class SpilledRows implements AutoCloseable {
  interface Receiver {
    void add(byte[] key, byte[] row, long count) throws IOException;
  }

  private final FileChannel file;
  private final DataOutputStream out;
  private long rows;

  SpilledRows(Path directory) throws IOException {
    this.file =
        FileChannel.open(
            Files.createTempFile(directory, "tidewater-", ".changes"),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    this.out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
  }

  void add(byte[] key, byte[] row, long count) throws IOException {
    out.writeInt(key.length);
    out.write(key);
    out.writeInt(row.length);
    out.write(row);
    out.writeLong(count);
    rows++;
  }

  void forEach(Receiver receiver) throws IOException {
    out.flush();
    var in =
        new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
    for (long left = rows; left > 0; left--) {
      receiver.add(in.readNBytes(in.readInt()), in.readNBytes(in.readInt()), in.readLong());
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
