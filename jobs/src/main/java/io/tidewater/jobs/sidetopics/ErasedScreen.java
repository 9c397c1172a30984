package io.tidewater.jobs.sidetopics;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.table.columns.ScalarColumn;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.rules.Tokens;
import io.tidewater.operators.side.SideFormat.Stored;
import io.tidewater.operators.side.SideScreen;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.upkeep.ErasedSubjects;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the records of a table's erased subjects out of a side topic. Like the table's writers, it
 * learns of a ban by the next checkpoint, which an erasure waits for.
 */
public final class ErasedScreen implements SideScreen {
  private static final long serialVersionUID = 1L;

  /**
   * The table that has the bans.
   *
   * @param columns those that the pipeline wants of it
   */
  public record Source(Connections connections, String table, Schema columns)
      implements Serializable {}

  private final RecordEncodings parts;
  private final SideTopicKind side;
  private final Source source;
  private final SideScreen next;

  /** What it lets through goes on to the next screen. */
  public ErasedScreen(RecordEncodings parts, SideTopicKind side, Source source, SideScreen next) {
    this.parts = parts;
    this.side = side;
    this.source = source;
    this.next = next;
  }

  @Override
  public Check open() {
    String secret = source.connections.secret();
    // An erasure takes a secret, and the sink stops a job that lacks it.
    return secret.isEmpty() ? next.open() : new Watch(secret, next.open());
  }

  @Override
  public boolean leavesErasedRowsToTable() {
    return parts.hasVersions();
  }

  private final class Watch implements Check {
    private final String secret;
    private final Check rest;
    private @Nullable SubjectFinder finder;
    private List<SubjectColumn> banned = List.of();
    private long erasures;
    private boolean isCurrent;

    Watch(String secret, Check rest) {
      this.secret = secret;
      this.rest = rest;
    }

    @Override
    public Stored screen(Stored record) throws IOException {
      if (!isCurrent) {
        try (OpenCatalog open = Catalogs.open(source.connections.catalog())) {
          banned = bannedIn(open.catalog());
        }
        isCurrent = true;
      }
      if (banned.isEmpty()) {
        return rest.screen(record);
      }
      if (finder == null) {
        finder = new SubjectFinder(parts, side);
      }
      try {
        return rest.screen(finder.without(banned, List.of(), record).orElse(record));
      } catch (UnavailableException e) {
        throw new IOException(e.getMessage(), e);
      }
    }

    @Override
    public void expire() {
      isCurrent = false;
      rest.expire();
    }

    private List<SubjectColumn> bannedIn(Catalog catalog) {
      Table table = catalog.loadTable(TableIdentifier.parse(source.table));
      if (ErasedSubjects.erasuresOf(table) == erasures) {
        return banned;
      }
      ErasedSubjects subjects = ErasedSubjects.of(catalog, table, secret);
      erasures = ErasedSubjects.erasuresOf(table);
      return ScalarColumn.allOf(table, source.columns).stream()
          .filter(column -> !subjects.within(Set.of(column.fieldId())).isEmpty())
          .map(column -> new SubjectColumn(parts.shape(), column, testOf(subjects, table, column)))
          .toList();
    }

    private Predicate<Object> testOf(ErasedSubjects subjects, Table table, ScalarColumn column) {
      int id = column.fieldId();
      Predicate<RowData> inRow =
          subjects.in(new Schema(NestedField.optional(id, "subject", table.schema().findType(id))));
      Predicate<Object> isStored =
          value ->
              value instanceof String text
                  ? subjects.hasText(id, text)
                  : inRow.test(GenericRowData.of(value));
      if (parts.shape().columns().stream()
          .noneMatch(each -> each.name().equals(column.name()) && each.options().tokenized())) {
        return isStored;
      }
      Tokens tokens = new Tokens(secret);
      return isStored.or(value -> subjects.hasText(id, tokens.of(value.toString())));
    }
  }
}
