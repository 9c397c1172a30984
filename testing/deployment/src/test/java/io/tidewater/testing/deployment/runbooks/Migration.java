package io.tidewater.testing.deployment.runbooks;

import static io.tidewater.testing.deployment.rig.Runbook.CLI;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Artifacts;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.UpdateSchema;

/** The steps of a migration that keyed tables and append tables share. */
final class Migration {
  final StockJob old;
  private final Rehearsal at;
  private String savepoint = "";

  /** Starts the old job. */
  Migration(Rehearsal at, boolean upsert) throws Exception {
    this.at = at;
    old = new StockJob(at, upsert);
    at.set("OLD_JOB", old.submit());
    at.set("SAVEPOINTS", at.folder.resolve("savepoints").toUri());
  }

  void stopOldJob() {
    String out = at.follow(CLI, "Stop the old job");
    savepoint = find("Savepoint completed. Path: (\\S+)", out);
    at.set("SAVEPOINT_COPY", savepoint);
    at.set("OLD_SNAPSHOT", find("Snapshot +(\\d+)", out));
  }

  /** Goes back, and sees that the old job writes what it had not read, once. */
  void goBack() throws IOException {
    at.follow("The way back");
    String page = Files.readString(Artifacts.checkout().resolve("docs/runbooks/migrate.md"));
    UpdateSchema drop = at.table().updateSchema();
    Pattern.compile(", ")
        .splitAsStream(find("DROP COLUMNS \\((.*)\\)", page))
        .forEach(drop::deleteColumn);
    drop.commit();
    at.orders.send(50);
    old.submit("-s", savepoint);
    old.awaitWritten(at.sent());
  }

  static String find(String pattern, String text) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    assertThat(found.find()).as("%s in %s", pattern, text).isTrue();
    return found.group(1);
  }
}
