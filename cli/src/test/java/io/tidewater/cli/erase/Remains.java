package io.tidewater.cli.erase;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.testing.Json;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinReader;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileStream;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.shaded.org.apache.parquet.ParquetReadOptions;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReadStore;
import org.apache.iceberg.shaded.org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.io.ColumnIOFactory;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalInputFile;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Searches every file of a home's warehouse, catalog and logs for subjects. It knows file formats,
 * but nothing of tables, deletes, or the code that erases.
 */
public final class Remains {
  /** Where in a file a subject is. */
  public enum Place {
    NAME,
    BYTES,
    ROW,
    FOOTER,
    AVRO,
    PUFFIN,
    JSON,
    UNDECODABLE
  }

  public record Find(Place place, String file) {}

  private final List<String> needles = new ArrayList<>();
  private final Set<Find> finds = new LinkedHashSet<>();

  private Remains(Object... subjects) {
    for (Object subject : subjects) {
      needles.add(subject.toString());
      if (subject instanceof Long number) {
        needles.add(
            text(
                ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(0, number)));
      }
    }
  }

  /** Subjects are ASCII strings or longs. */
  public static List<Find> in(Path home, Object... subjects) throws IOException {
    Remains remains = new Remains(subjects);
    for (File entry : Objects.requireNonNull(home.toFile().listFiles())) {
      if (entry.getName().matches("warehouse|logs|catalog\\.db.*")) {
        remains.search(entry);
      }
    }
    return List.copyOf(remains.finds);
  }

  /** The same, passing over files that are half written. */
  public static List<Find> besideAJobIn(Path home, Object... subjects) throws IOException {
    return in(home, subjects).stream().filter(find -> find.place != Place.UNDECODABLE).toList();
  }

  private void search(File file) throws IOException {
    look(Place.NAME, file, file.getName());
    File[] children = file.listFiles();
    if (children != null) {
      for (File child : children) {
        search(child);
      }
      return;
    }
    try {
      byte[] bytes = Files.readAllBytes(file.toPath());
      String raw = new String(bytes, ISO_8859_1);
      look(Place.BYTES, file, raw);
      if (raw.startsWith("PAR1")) {
        searchParquet(file);
      } else if (raw.startsWith("Obj")) {
        try (var records =
            new DataFileStream<>(new ByteArrayInputStream(bytes), new GenericDatumReader<>())) {
          records.forEach(record -> searchAvro(file, record));
        }
      } else if (raw.startsWith("PFA1")) {
        searchPuffin(file);
      } else if (file.getName().endsWith(".gz.metadata.json")) {
        try (var json = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
          look(Place.JSON, file, Json.parse(new String(json.readAllBytes(), UTF_8)).toString());
        }
      } else if (file.getName().endsWith(".json")) {
        look(Place.JSON, file, Json.parse(new String(bytes, UTF_8)).toString());
      } else if (file.getPath().contains("/warehouse/") && bytes.length > 0) {
        throw new IOException("An unknown format");
      }
    } catch (NoSuchFileException gone) {
      // A running job deletes files.
    } catch (IOException | RuntimeException e) {
      finds.add(new Find(Place.UNDECODABLE, file + ": " + e));
    }
  }

  private void searchParquet(File file) throws IOException {
    var options = ParquetReadOptions.builder(new PlainParquetConfiguration()).build();
    try (var reader = ParquetFileReader.open(new LocalInputFile(file.toPath()), options)) {
      reader.getRowGroups().stream()
          .flatMap(group -> group.getColumns().stream())
          .forEach(column -> look(Place.FOOTER, file, String.valueOf(column.getStatistics())));
      var schema = reader.getFileMetaData().getSchema();
      for (PageReadStore pages = reader.readNextRowGroup();
          pages != null;
          pages = reader.readNextRowGroup()) {
        var rows =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long row = 0; row < pages.getRowCount(); row++) {
          look(Place.ROW, file, rows.read().toString());
        }
      }
    }
  }

  private void searchAvro(File file, @Nullable Object value) {
    if (value instanceof GenericRecord record) {
      record.getSchema().getFields().forEach(field -> searchAvro(file, record.get(field.pos())));
    } else if (value instanceof Collection<?> items) {
      items.forEach(item -> searchAvro(file, item));
    } else {
      look(
          Place.AVRO,
          file,
          value instanceof ByteBuffer bytes ? text(bytes) : String.valueOf(value));
    }
  }

  private void searchPuffin(File file) throws IOException {
    try (PuffinReader reader = Puffin.read(org.apache.iceberg.Files.localInput(file)).build()) {
      for (var blob : reader.readAll(reader.fileMetadata().blobs())) {
        look(Place.PUFFIN, file, blob.first().properties() + text(blob.second()));
      }
    }
  }

  private void look(Place place, File file, String text) {
    if (needles.stream().anyMatch(text::contains)) {
      finds.add(new Find(place, file.getPath()));
    }
  }

  private static String text(ByteBuffer bytes) {
    return new String(ByteBuffers.toByteArray(bytes), ISO_8859_1);
  }
}
