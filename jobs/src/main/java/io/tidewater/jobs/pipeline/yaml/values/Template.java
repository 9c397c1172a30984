package io.tidewater.jobs.pipeline.yaml.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A text of the file, with the variables and files that it names not yet filled in. */
public record Template(List<Piece> pieces) implements Serializable {
  private static final int MAX_FILE_BYTES = 1 << 20;

  /** A run of the text. */
  public sealed interface Piece extends Serializable {
    /** Throws an {@link IllegalStateException} that names what is missing. */
    String fillIn(Map<String, String> environment);
  }

  /** Unlike a file, a variable cannot turn up later. */
  public static final class Unset extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    public Unset(String message) {
      super(message);
    }
  }

  public record Literal(String text) implements Piece {
    @Override
    public String fillIn(Map<String, String> environment) {
      return text;
    }
  }

  record Variable(String name) implements Piece {
    @Override
    public String fillIn(Map<String, String> environment) {
      String value = environment.get(name);
      if (value == null) {
        throw new Unset("the environment variable " + name + " is not set");
      }
      return value;
    }
  }

  /** A file's text, less the line end that editors and {@code echo} put after it. */
  public record Contents(String path) implements Piece {
    @Override
    public String fillIn(Map<String, String> environment) {
      try (InputStream in = Files.newInputStream(Path.of(path))) {
        byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
        if (bytes.length > MAX_FILE_BYTES) {
          throw fault("is larger than 1 MB");
        }
        return UTF_8
            .newDecoder()
            .decode(ByteBuffer.wrap(bytes))
            .toString()
            .replaceFirst("\\r?\\n\\z", "");
      } catch (NoSuchFileException | InvalidPathException e) {
        throw fault("does not exist");
      } catch (AccessDeniedException e) {
        throw fault("may not be read");
      } catch (CharacterCodingException e) {
        throw fault("is not UTF-8 text");
      } catch (IOException e) {
        throw fault("cannot be read: " + e.getMessage());
      }
    }

    Contents absolute() {
      return new Contents(Path.of(path).toAbsolutePath().toString());
    }

    private IllegalStateException fault(String predicate) {
      return new IllegalStateException("the file " + path + " " + predicate);
    }
  }

  public static Template literal(String text) {
    return new Template(List.of(new Literal(text)));
  }

  /** For processes with other working directories. */
  public Template withAbsolutePaths() {
    return new Template(
        pieces.stream()
            .map(piece -> piece instanceof Contents file ? file.absolute() : piece)
            .toList());
  }

  public String fillIn(Map<String, String> environment) {
    return pieces.stream().map(piece -> piece.fillIn(environment)).collect(joining());
  }

  // A literal may be a secret.
  @Override
  public String toString() {
    return "Template";
  }
}
