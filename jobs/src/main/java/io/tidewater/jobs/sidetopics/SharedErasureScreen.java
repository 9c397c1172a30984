package io.tidewater.jobs.sidetopics;

import io.tidewater.jobs.bans.ErasedField;
import io.tidewater.jobs.bans.PipelineBans;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Siblings;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.side.SideFormat.Stored;
import io.tidewater.operators.side.SideScreen;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the subjects that were erased from a whole pipeline out of the side-topic records of tables
 * that lack their column, and of no table. It learns of a ban by the next checkpoint.
 *
 * @param next takes what this lets through
 */
public record SharedErasureScreen(
    RecordEncodings parts, SideTopicKind side, PipelineBans bans, SideScreen next)
    implements SideScreen {
  /** The next screen alone, for a table that has its topics to itself. */
  public static SideScreen before(
      SideScreen next, Pipeline pipeline, RecordEncodings parts, SideTopicKind side) {
    Siblings siblings = pipeline.siblings();
    return siblings == null || !siblings.shareTopics()
        ? next
        : new SharedErasureScreen(parts, side, PipelineBans.of(pipeline).orElseThrow(), next);
  }

  @Override
  public Check open() {
    Check rest = next.open();
    var finder = new SharedSubjectFinder(parts, side);
    return new Check() {
      private @Nullable List<ErasedField> fields;

      @Override
      public Stored screen(Stored record) throws IOException {
        if (fields == null) {
          try (OpenCatalog open = Catalogs.open(bans.connections().catalog())) {
            fields = bans.fields(open.catalog());
          }
        }
        try {
          return rest.screen(finder.without(fields, List.of(), record).orElse(record));
        } catch (UnavailableException e) {
          throw new IOException(e.getMessage(), e);
        }
      }

      @Override
      public void expire() {
        fields = null;
        rest.expire();
      }
    };
  }
}
