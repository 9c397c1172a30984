package io.tidewater.jobs.pipeline.yaml.protobuf;

import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.jobs.text.NotTextException;
import io.tidewater.jobs.text.UnicodeText;
import io.tidewater.operators.format.internal.proto.ProtoException;
import io.tidewater.operators.format.internal.proto.ProtoLinker;
import io.tidewater.operators.protobuf.ProtoFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads {@code .proto} files from beside a pipeline file, each of them once. */
public final class ProtoFolder implements ProtoFiles {
  private static final int MAX_BYTES = 1 << 20;

  private final String pipelineFile;
  private final Map<String, ProtoFile> read = new HashMap<>();

  /** Takes the path of the pipeline file. */
  public ProtoFolder(String pipelineFile) {
    this.pipelineFile = pipelineFile;
  }

  /** The sound files that have been asked for, by the names that the pipeline file has for them. */
  public Map<String, ProtoFile> all() {
    return Map.copyOf(read);
  }

  @Override
  public @Nullable ProtoFile named(String file, Value at) {
    if (!read.containsKey(file)) {
      try {
        Path path = Path.of(pipelineFile).resolveSibling(file);
        if (!Files.isRegularFile(path)) {
          at.rejectText(
              "is no file",
              "give its path from the folder of the pipeline file; it was looked for at "
                  + path.toAbsolutePath().normalize());
          return null;
        }
        read.put(file, load(file, path));
      } catch (InvalidPathException e) {
        at.rejectText("is not a path", Option.PROTOBUF_FILE.example());
      } catch (ProtoException e) {
        at.reject(
            "has a fault: " + e.getMessage(),
            e.lacksImport()
                ? "put the imported file at that path, counted from the folder of "
                    + file
                    + " or from that of the pipeline file"
                : "correct that file");
      }
    }
    return read.get(file);
  }

  private ProtoFile load(String name, Path path) throws ProtoException {
    String text = textOf(path, name);
    Map<String, String> imports = new HashMap<>();
    Map<String, String> places = new HashMap<>(Map.of(name, path.toString()));
    try {
      ProtoLinker.link(
          name,
          text,
          imported -> {
            Path found = find(imported, path);
            if (found != null) {
              places.put(imported, found.toString());
              imports.put(imported, textOf(found, imported));
            }
            return imports.get(imported);
          });
    } catch (ProtoException e) {
      throw e.inFile(file -> places.getOrDefault(file, file));
    }
    return new ProtoFile(name, text, imports);
  }

  /**
   * Beside the file, or from a folder above it if the two paths begin alike there, as those of one
   * tree of packages do; or else in any folder between it and the pipeline file.
   */
  private @Nullable Path find(String imported, Path file) {
    try {
      Path relative = Path.of(imported).normalize();
      if (relative.isAbsolute()) {
        return null;
      }
      Path home = Path.of(pipelineFile).toAbsolutePath().normalize().getParent();
      Path own = Objects.requireNonNull(file.toAbsolutePath().normalize().getParent());
      for (Path folder = own; folder != null; folder = folder.getParent()) {
        boolean isRoot =
            folder.equals(own)
                || folder.startsWith(home)
                || own.startsWith(folder.resolve(relative.getName(0)));
        if (isRoot && Files.isRegularFile(folder.resolve(relative))) {
          return folder.equals(own) ? file.resolveSibling(relative) : folder.resolve(relative);
        }
      }
      return null;
    } catch (InvalidPathException e) {
      return null;
    }
  }

  private static String textOf(Path file, String name) throws ProtoException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new ProtoException(name, 0, "it is larger than 1 MB");
      }
      return UnicodeText.decode(bytes).replace("\r\n", "\n").replace('\r', '\n');
    } catch (NotTextException e) {
      throw new ProtoException(
          name,
          e.line(),
          "this line " + e.getMessage() + "; it must be a .proto file's text, in UTF-8");
    } catch (IOException e) {
      throw new ProtoException(name, 0, "it cannot be read: " + e);
    }
  }
}
