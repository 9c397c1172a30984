package io.tidewater.sinks.catalog;

import io.tidewater.sinks.internal.files.AliasedInputFile;
import io.tidewater.sinks.internal.files.AliasedOutputFile;
import io.tidewater.sinks.internal.files.BufferedOutputFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * Files on a local disk, for a catalog's {@code io-impl}. Hadoop's local file system starts a
 * process for each file that it creates, and writes a checksum file beside it.
 *
 * <p>Locations are paths, with or without {@code file:} in front, and are never URL-decoded. A file
 * keeps the spelling that it was asked for by, since catalogs compare locations as text.
 */
public final class LocalFileIO implements SupportsPrefixOperations {
  private static final long serialVersionUID = 1L;
  private static final Pattern SCHEME = Pattern.compile("^file:(//localhost(?=/))?");

  @Override
  public InputFile newInputFile(String location) {
    return new AliasedInputFile(
        location, org.apache.iceberg.Files.localInput(path(location).toFile()));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    Path path = path(location).toAbsolutePath();
    try {
      // Iceberg's own attempt fails when two writers make the folder at once.
      Files.createDirectories(path.getParent());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new AliasedOutputFile(
        path(location).isAbsolute() ? location : path.toString(),
        new BufferedOutputFile(org.apache.iceberg.Files.localOutput(path.toFile())));
  }

  @Override
  public void deleteFile(String location) {
    try {
      Files.deleteIfExists(path(location));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    List<FileInfo> files = new ArrayList<>();
    try {
      Files.walkFileTree(
          path(prefix).resolve("."),
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
              if (attributes.isRegularFile()) {
                files.add(
                    new FileInfo(
                        file.normalize().toString(),
                        attributes.size(),
                        attributes.lastModifiedTime().toMillis()));
              }
              return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure)
                throws IOException {
              // Others delete files meanwhile.
              if (failure instanceof NoSuchFileException) {
                return FileVisitResult.CONTINUE;
              }
              throw failure;
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  @Override
  public void deletePrefix(String prefix) {
    listPrefix(prefix).forEach(file -> deleteFile(file.location()));
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private static Path path(String location) {
    return Path.of(SCHEME.matcher(location).replaceFirst(""));
  }
}
