package io.tidewater.jobs.pipeline.yaml.values;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a file as text, in the Unicode encodings that YAML allows. */
public final class FileText {
  public static final int MAX_BYTES = 1 << 20;

  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private FileText() {}

  /** The text, without a byte order mark and with every line ended by a line feed. */
  public static String read(Path file, Problems problems) {
    byte[] bytes = bytes(file, problems);
    Charset charset = charset(bytes);
    CharBuffer decoded = CharBuffer.allocate(bytes.length);
    boolean malformed =
        charset.newDecoder().decode(ByteBuffer.wrap(bytes), decoded, true).isError();
    String text = decoded.flip().toString().replace("\r\n", "\n").replace('\r', '\n');
    if (malformed) {
      throw problems.fatal(
          lineAt(text, text.length()),
          "this line is not valid " + charset + " text",
          "save the file as UTF-8");
    }
    return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
  }

  static int lineAt(String text, int index) {
    return 1 + (int) text.chars().limit(index).filter(character -> character == '\n').count();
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

  // Without a byte order mark, the zero bytes of the first, ASCII, character tell the encoding.
  private static Charset charset(byte[] bytes) {
    if (bytes.length < Integer.BYTES) {
      return bytes.length == 2 && bytes[0] < 0 ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
    }
    int first = ByteBuffer.wrap(bytes).getShort(0) & 0xFFFF;
    int second = ByteBuffer.wrap(bytes).getShort(2);
    if (first == 0) {
      return Charset.forName("UTF-32BE");
    }
    if (first == 0xFFFE || bytes[1] == 0) {
      return second == 0 ? Charset.forName("UTF-32LE") : StandardCharsets.UTF_16LE;
    }
    return first == 0xFEFF || bytes[0] == 0 ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_8;
  }
}
