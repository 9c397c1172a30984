package io.tidewater.sinks.internal.state;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.shaded.org.apache.avro.file.CodecFactory;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileConstants;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileStream;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileWriter;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumWriter;

/**
 * Keeps a snapshot's packed progress in the Avro header of its manifest list. Any engine's orphan
 * removal would take a file of its own, but this one lasts exactly as long as the snapshot.
 */
public final class ManifestListHeader {

  private ManifestListHeader() {}

  /** Writes the list again with the text in it. The snapshot must not be published yet. */
  public static void write(FileIO io, Snapshot snapshot, String packed) {
    String location = snapshot.manifestListLocation();
    try (DataFileStream<Object> list = open(new ByteArrayInputStream(bytesOf(io, location)));
        OutputStream out = io.newOutputFile(location).createOrOverwrite();
        DataFileWriter<Object> copy = new DataFileWriter<>(new GenericDatumWriter<>())) {
      list.getMetaKeys().stream()
          .filter(key -> !DataFileWriter.isReservedMeta(key))
          .forEach(key -> copy.setMeta(key, list.getMeta(key)));
      copy.setCodec(CodecFactory.fromString(DataFileConstants.DEFLATE_CODEC));
      copy.setMeta(PackedProgress.KEY, packed);
      copy.create(list.getSchema(), out);
      copy.appendAllFrom(list, false);
    } catch (IOException e) {
      throw new UncheckedIOException("Could not write " + location, e);
    }
  }

  /** Empty if the list has none, as after a tool has written it anew to move the table. */
  public static String read(FileIO io, Snapshot snapshot) {
    String location = snapshot.manifestListLocation();
    try (InputStream in = io.newInputFile(location).newStream();
        DataFileStream<Object> list = open(in)) {
      return Objects.requireNonNullElse(list.getMetaString(PackedProgress.KEY), "");
    } catch (IOException e) {
      throw new UncheckedIOException("Could not read " + location, e);
    }
  }

  private static byte[] bytesOf(FileIO io, String location) throws IOException {
    try (InputStream in = io.newInputFile(location).newStream()) {
      return in.readAllBytes();
    }
  }

  private static DataFileStream<Object> open(InputStream in) throws IOException {
    return new DataFileStream<>(in, new GenericDatumReader<>());
  }
}
