package io.tidewater.operators.format.internal.proto;

import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import io.tidewater.operators.format.internal.text.Excerpts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Has Wire parse a file and its imports, and Google's library resolve and check their names. */
public final class ProtoLinker {
  public static final int MAX_FILES = 200;

  private static final Pattern SYNTAX_ERROR =
      Pattern.compile("Syntax error in :(\\d{1,9}):\\d+: (.*)");
  private static final Pattern PLACE = Pattern.compile(":(\\d{1,9}):\\d+");
  private static final int MAX_REASON_LENGTH = 200;

  /** Where imports come from. */
  public interface Imports {
    /** Null if there is no such file. */
    @Nullable String textOf(String path) throws ProtoException;
  }

  private final Imports imports;
  private final Map<String, FileDescriptor> linked = new HashMap<>();
  private final Set<String> unfinished = new HashSet<>();
  private final Map<String, Map<String, String>> parameters = new HashMap<>();

  private ProtoLinker(Imports imports) {
    this.imports = imports;
  }

  /** An import may be missing if no field needs it, as when it only defines options. */
  public static ProtoSchema link(String name, String text, Imports imports) throws ProtoException {
    ProtoLinker linker = new ProtoLinker(imports);
    try {
      return new ProtoSchema(linker.link(name, text), Map.copyOf(linker.parameters));
    } catch (StackOverflowError e) {
      throw new ProtoException(name, 0, "it is nested too deeply");
    }
  }

  private FileDescriptor link(String name, String text) throws ProtoException {
    unfinished.add(name);
    ProtoFileElement parsed = parse(name, text);
    FileDraft draft = new FileDraft(name, parsed, parameters);
    FileDescriptorProto.Builder file = draft.build();
    List<FileDescriptor> dependencies = new ArrayList<>();
    List<String> missing = new ArrayList<>();
    for (String path :
        Stream.of(parsed.getImports(), parsed.getPublicImports(), parsed.getWeakImports())
            .flatMap(List::stream)
            .toList()) {
      FileDescriptor imported = imported(path, name, text);
      if (imported == null) {
        missing.add(path);
      } else if (!dependencies.contains(imported)) {
        if (parsed.getPublicImports().contains(path)) {
          file.addPublicDependency(dependencies.size());
        }
        file.addDependency(imported.getName());
        dependencies.add(imported);
      }
    }
    FileDescriptor result;
    try {
      result = FileDescriptor.buildFrom(file.build(), dependencies.toArray(FileDescriptor[]::new));
    } catch (DescriptorValidationException e) {
      String reason = shortened(e.getDescription());
      boolean isUndefined = reason.endsWith("is not defined");
      if (isUndefined && !missing.isEmpty()) {
        String paths = shortened(String.join(", ", missing));
        throw ProtoException.ofMissingImport(
            name,
            lineOfImport(missing.get(0), text),
            missing.size() == 1
                ? "%s, and the import %s was not found".formatted(reason, paths)
                : "%s, and the imports %s were not found".formatted(reason, paths));
      }
      throw new ProtoException(
          name,
          draft.lineOf(e.getProblemSymbolName()),
          isUndefined ? reason + "; check its spelling, or import the file that has it" : reason);
    } catch (RuntimeException e) {
      throw new ProtoException(name, 0, shortened(String.valueOf(e.getMessage())));
    }
    unfinished.remove(name);
    linked.put(name, result);
    return result;
  }

  private @Nullable FileDescriptor imported(String path, String importer, String importerText)
      throws ProtoException {
    String resource = BundledProtos.resourceFor(path);
    FileDescriptor known =
        linked.getOrDefault(resource == null ? path : resource, BundledProtos.wellKnown(path));
    if (known != null) {
      return known;
    } else if (resource != null) {
      return link(resource, BundledProtos.text(resource));
    } else if (unfinished.contains(path)) {
      throw new ProtoException(
          importer,
          lineOfImport(path, importerText),
          "its import " + shortened(path) + " leads back to it");
    } else if (linked.size() + unfinished.size() > MAX_FILES) {
      throw new ProtoException(
          importer,
          lineOfImport(path, importerText),
          "the imports pass the limit of " + MAX_FILES + " files");
    }
    String text = imports.textOf(path);
    return text == null ? null : link(path, text);
  }

  private static ProtoFileElement parse(String name, String text) throws ProtoException {
    String plain = text.startsWith("\uFEFF") ? text.substring(1) : text;
    try {
      // To protoc, a form feed and a vertical tab are spaces too.
      return ProtoParser.Companion.parse(
          Location.get(""), plain.replace("\r\n", "\n").replace('\f', ' ').replace('\013', ' '));
    } catch (RuntimeException | AssertionError e) {
      String message = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      Matcher syntax = SYNTAX_ERROR.matcher(message);
      if (syntax.matches()) {
        int line = Integer.parseInt(syntax.group(1));
        String written = plain.lines().skip(Math.max(0, line - 1)).findFirst().orElse("");
        throw new ProtoException(
            name, line, SyntaxHints.explain(shortened(syntax.group(2)), written));
      }
      Matcher place = PLACE.matcher(message);
      int line = place.find() ? Integer.parseInt(place.group(1)) : 0;
      throw new ProtoException(name, line, shortened(place.replaceAll("line $1")));
    }
  }

  /** Wire keeps no place for an import. */
  private static int lineOfImport(String path, String text) {
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).contains("import") && lines.get(i).contains(path)) {
        return i + 1;
      }
    }
    return 0;
  }

  private static String shortened(String reason) {
    return Excerpts.shorten(
        reason.endsWith(".") ? reason.substring(0, reason.length() - 1) : reason,
        MAX_REASON_LENGTH);
  }
}
