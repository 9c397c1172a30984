package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.redact.DroppedFields;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The fields that an entry drops or tokenises. They count for the side topics of every entry that
 * reads one of its topics.
 *
 * @param isOfChangeLog whether the paths start at a change's row, and not at its record
 */
record EntryPrivacy(List<List<String>> paths, boolean isOfChangeLog) implements Serializable {
  static EntryPrivacy of(Options options, Pipeline pipeline) {
    RowShape rows = pipeline.target().rows();
    Stream<List<String>> tokenized =
        rows.columnsAndUnstored().stream()
            .filter(column -> column.options().tokenized())
            .flatMap(column -> Stream.of(column.from(), column.namesake()));
    // Until the input gives the columns, each is taken to read the field of its name.
    Stream<List<String>> awaited =
        options.items(Option.TOKENIZE).stream()
            .filter(
                item -> pipeline.target().evolution().columns() == Pipeline.ColumnOrigin.AWAITED)
            .flatMap(item -> item.text(Option.TOKENIZE.example()).stream())
            .map(List::of);
    return new EntryPrivacy(
        Stream.of(rows.privacy().dropped().stream(), tokenized, awaited)
            .flatMap(paths -> paths)
            .flatMap(
                path ->
                    RecordPart.of(path) == RecordPart.VALUE
                        ? Stream.of(path, List.of(String.join(".", path)))
                        : Stream.of(path))
            .distinct()
            .toList(),
        pipeline.source().format().isChangeLog());
  }

  /** The same fields, as an entry that may have another format would name them. */
  Stream<List<String>> pathsFor(EntryPrivacy reader) {
    if (reader.isOfChangeLog == isOfChangeLog) {
      return paths.stream();
    }
    return Stream.concat(
        paths.stream(),
        paths.stream()
            .flatMap(
                path ->
                    DroppedFields.IMAGES.stream()
                        .flatMap(image -> isOfChangeLog ? into(image, path) : outOf(image, path))));
  }

  /** Whether the field at this path of a record is private, or lies in one that is. */
  boolean covers(List<String> field) {
    return paths.stream()
        .anyMatch(
            path ->
                path.size() <= field.size()
                    && IntStream.range(0, path.size())
                        .allMatch(i -> path.get(i).equalsIgnoreCase(field.get(i))));
  }

  private static Stream<List<String>> into(List<String> image, List<String> path) {
    return Stream.of(Stream.concat(image.stream(), path.stream()).toList());
  }

  private static Stream<List<String>> outOf(List<String> image, List<String> path) {
    return path.size() > image.size() && path.subList(0, image.size()).equals(image)
        ? Stream.of(List.copyOf(path.subList(image.size(), path.size())))
        : Stream.empty();
  }
}
