package io.tidewater.jobs.view.query;

import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.sql.SqlColumns;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Schema;

/** Checks that a table can store a query's result. */
final class ResultColumns {
  private static final Pattern UNNAMED = Pattern.compile("EXPR\\$\\d+");

  private ResultColumns() {}

  static Schema of(RowType type, QueryText text, Predicate<String> isOfAnInput) {
    Set<String> seen = new HashSet<>();
    for (RowType.RowField field : type.getFields()) {
      String name = field.getName();
      if (UNNAMED.matcher(name).matches()) {
        throw new QueryException(
                "Column " + (seen.size() + 1) + " of the result has no name", "Give it one with AS")
            .at(item(text, seen.size()));
      } else if (name.startsWith(ReadableTable.OF_VIEW)) {
        throw new QueryException(
                "The result has a column "
                    + name
                    + ", but names that begin with "
                    + ReadableTable.OF_VIEW
                    + " are the view's own",
                "Give it another name with AS")
            .at(text.mentionOf(name));
      }
      // The planner tells a second column of one name from the first by adding a number.
      String stem = name.replaceFirst("\\d$", "");
      boolean isRenamed =
          name.endsWith("0")
              && type.getFieldNames().subList(0, seen.size()).contains(stem)
              && !text.mentionOf(name).isName();
      if (!seen.add(name.toLowerCase(Locale.ROOT))) {
        throw twice(name).at(text.mentionOf(name));
      } else if (isRenamed && !isOfAnInput.test(name)) {
        throw twice(stem).at(item(text, seen.size() - 1));
      }
      requireStorable(field, text);
    }
    return SqlColumns.fromSql(type);
  }

  private static QueryException twice(String name) {
    return new QueryException(
        "The result has two columns named " + name,
        "Leave one out, or give it another name with AS");
  }

  private static void requireStorable(RowType.RowField field, QueryText text) {
    try {
      var unused = SqlColumns.fromSql(new RowType(List.of(field)));
    } catch (RuntimeException e) {
      throw new QueryException(
              "Column "
                  + field.getName()
                  + " of the result has the type "
                  + field.getType().copy(true).asSummaryString()
                  + ", which a table cannot store",
              "CAST it to another type. For the length of an interval, use TIMESTAMPDIFF")
          .at(text.mentionOf(field.getName()));
    }
  }

  /** Where an item of the outermost SELECT begins, or that SELECT if it has a star. */
  private static QueryToken item(QueryText text, int position) {
    int select = text.at(0).is("SELECT") ? 0 : text.next(0, "SELECT");
    int before = select;
    for (int i = 0; i < position; i++) {
      before = text.next(before, ",", "FROM");
      if (!text.at(before).is(",") || text.at(before - 1).is("*")) {
        return text.at(select);
      }
    }
    return text.at(before + 1);
  }
}
