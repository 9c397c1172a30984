package io.tidewater.jobs.pipeline.yaml.values;

import io.tidewater.jobs.text.NotTextException;
import io.tidewater.jobs.text.UnicodeText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a pipeline file as text, and reports why if it cannot. */
public final class FileText {
  public static final int MAX_BYTES = 1 << 20;

  private FileText() {}

  /** The text, without a byte order mark and with every line ended by a line feed. */
  public static String read(Path file, Problems problems) {
    try {
      return UnicodeText.decode(bytes(file, problems)).replace("\r\n", "\n").replace('\r', '\n');
    } catch (NotTextException e) {
      throw problems.fatal(e.line(), "this line " + e.getMessage(), "save the file as UTF-8");
    }
  }

  private static byte[] bytes(Path file, Problems problems) {
    if (Files.isDirectory(file)) {
      throw problems.fatal(0, "this is a directory", "name a pipeline file, such as orders.yaml");
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw problems.fatal(
            0, "the file is larger than 1 MB", "check that this is the pipeline file, not data");
      }
      return bytes;
    } catch (NoSuchFileException e) {
      throw problems.fatal(0, "there is no such file", "check the path");
    } catch (AccessDeniedException e) {
      throw problems.fatal(0, "the file may not be read", "check its permissions");
    } catch (IOException e) {
      throw problems.fatal(0, "the file cannot be read: " + e.getMessage(), "check the path");
    }
  }
}
