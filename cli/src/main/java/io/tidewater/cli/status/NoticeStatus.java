package io.tidewater.cli.status;

import static io.tidewater.cli.status.StatusText.line;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.notice.Notice;
import io.tidewater.jobs.notice.Notices;
import io.tidewater.jobs.progress.PipelineProgress;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The part of the status about columns whose older rows may differ from the source's. */
final class NoticeStatus {
  private NoticeStatus() {}

  static List<String> lines(PipelineProgress progress) {
    return of(progress).stream()
        .flatMap(
            notice ->
                Stream.of(
                    line("Notice", "Column " + notice.column() + ": " + notice.problem()),
                    line("", notice.remedy())))
        .toList();
  }

  static void put(PipelineProgress progress, ObjectNode json) {
    for (Notice notice : of(progress)) {
      json.withArrayProperty("notices")
          .addObject()
          .put("column", notice.column())
          .put("change", notice.change().name().toLowerCase(Locale.ROOT))
          .put("topic", notice.topic())
          .put("since", notice.since().toString())
          .put("warning", notice.problem())
          .put("remedy", notice.remedy());
    }
  }

  private static List<Notice> of(PipelineProgress progress) {
    return Notices.of(progress.pipeline(), progress.rowsTable());
  }
}
