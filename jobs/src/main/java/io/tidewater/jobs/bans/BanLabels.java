package io.tidewater.jobs.bans;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * The labels of a pipeline's lists of subjects, which are a stored format. A value's hash depends
 * on the type of its column, so a column has a list for each form that it may take.
 */
public final class BanLabels {
  /** The form of a tokenised column's values. */
  public static final String TOKEN = "token";

  private static final String FIELD = "field;";

  private BanLabels() {}

  public static String ofColumn(String name, String form) {
    return prefixOf(name) + form;
  }

  /** For the texts of a record's field. */
  public static String ofField(List<String> path) {
    return path.stream()
        .map(step -> URLEncoder.encode(step, UTF_8))
        .collect(Collectors.joining(",", FIELD, ""));
  }

  /** Equal for the types that give a value the same hash. */
  public static String formOf(Type type) {
    return switch (type.typeId()) {
      case INTEGER -> "long";
      case DECIMAL -> "decimal" + ((Types.DecimalType) type).scale();
      default -> type.toString();
    };
  }

  static String prefixOf(String column) {
    return "column;" + URLEncoder.encode(column, UTF_8) + ";";
  }

  /** Empty unless the label is a field's. */
  static Optional<List<String>> fieldIn(String label) {
    return label.startsWith(FIELD)
        ? Optional.of(
            Stream.of(label.substring(FIELD.length()).split(",", -1))
                .map(step -> URLDecoder.decode(step, UTF_8))
                .toList())
        : Optional.empty();
  }
}
