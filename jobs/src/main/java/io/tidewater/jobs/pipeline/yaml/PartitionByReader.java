package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.columns.Columns.Reference;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;

/** Reads {@code table.partition-by}. */
final class PartitionByReader {
  private static final Pattern CALL = Pattern.compile("(\\w++)\\s*+\\((.*)\\)");
  private static final Pattern NUMBER_FIRST = Pattern.compile("(-?\\d++)\\s*+,(.+)");
  private static final Pattern NUMBER_LAST = Pattern.compile("(.+),\\s*+(-?\\d++)");
  private static final List<String> TIMES = List.of("year", "month", "day", "hour");
  private static final List<String> TRANSFORMS =
      List.of("identity", "year", "month", "day", "hour", "bucket", "truncate");

  private final Columns columns;
  private final List<Pipeline.PartitionField> fields = new ArrayList<>();
  private final Map<List<String>, Value> byColumnAndKind = new HashMap<>();

  private PartitionByReader(Columns columns) {
    this.columns = columns;
  }

  static List<Pipeline.PartitionField> read(Options options, Columns columns) {
    PartitionByReader reader = new PartitionByReader(columns);
    for (Value item : options.items(Option.PARTITION_BY)) {
      item.text(Option.PARTITION_BY.example()).ifPresent(text -> reader.read(item, text));
    }
    return List.copyOf(reader.fields);
  }

  private void read(Value item, String text) {
    if (columns.isDeclared(text) || !text.contains("(")) {
      add(item, text, "identity", "identity");
      return;
    }
    Matcher call = CALL.matcher(text.strip());
    if (!call.matches()) {
      item.rejectText("is not a column or a transform", Option.PARTITION_BY.example());
      return;
    }
    String name = singular(call.group(1).toLowerCase(Locale.ROOT));
    String arguments = call.group(2).strip();
    if (!TRANSFORMS.contains(name)) {
      item.part(call.group(1))
          .rejectText("is not a known transform", Spelling.suggest(name, TRANSFORMS));
    } else if (name.equals("bucket") || name.equals("truncate")) {
      readWithNumber(item, name, arguments);
    } else {
      add(item, arguments, name, TIMES.contains(name) ? "time" : name);
    }
  }

  private static String singular(String name) {
    return TIMES.stream().filter(time -> name.equals(time + "s")).findAny().orElse(name);
  }

  private void readWithNumber(Value item, String name, String arguments) {
    Matcher first = NUMBER_FIRST.matcher(arguments);
    Matcher last = NUMBER_LAST.matcher(arguments);
    boolean numberFirst = first.matches();
    String number = numberFirst ? first.group(1) : last.matches() ? last.group(2) : "";
    if (!number.matches("[1-9]\\d{0,8}")) {
      item.rejectText(
          "needs a number from 1 to 999999999 and a column",
          "for example: \"" + name + "(16, order_id)\"");
      return;
    }
    String column = numberFirst ? first.group(2) : last.group(1);
    add(item, column.strip(), name + "[" + number + "]", name);
  }

  private void add(Value item, String column, String transform, String kind) {
    Reference source = columns.find(item.part(column), Option.PARTITION_BY).orElse(null);
    if (source == null) {
      return;
    }
    Type type = source.type();
    if (source.isNested()) {
      source.rejectType(
          "which cannot partition a table", "lift a field out of it with from:, and name that");
      return;
    }
    if (source.typed() && !Transforms.fromString(transform).canTransform(type)) {
      item.rejectText(
          "does not apply to a column of type " + type,
          Spelling.oneOf(TRANSFORMS.stream().filter(name -> applies(name, type)).toList()));
      return;
    }
    Value earlier = byColumnAndKind.putIfAbsent(List.of(column, kind), item);
    if (earlier != null) {
      item.rejectText("is redundant beside " + earlier.quoted(), "keep the finer of the two");
      return;
    }
    fields.add(new Pipeline.PartitionField(column, transform));
  }

  private static boolean applies(String name, Type type) {
    boolean numbered = name.equals("bucket") || name.equals("truncate");
    return Transforms.fromString(numbered ? name + "[1]" : name).canTransform(type);
  }
}
