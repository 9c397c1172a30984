package io.tidewater.jobs.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.jspecify.annotations.Nullable;

/**
 * Tells a JobManager's failover from a new deployment. A failover launches the job again with the
 * savepoint that it first had. Taking that for outdated state would disown the running job's.
 *
 * @param digest null if the host launches a job only once
 */
record LaunchMark(@Nullable String digest) {
  private static final String PROPERTY = "tidewater.view.v1.launch";

  /** The state is null for none. */
  static LaunchMark of(Optional<String> recoverableJob, @Nullable String state) {
    return new LaunchMark(
        recoverableJob
            .map(job -> UUID.nameUUIDFromBytes((job + " " + state).getBytes(UTF_8)).toString())
            .orElse(null));
  }

  boolean isOn(Table table) {
    return digest != null && digest.equals(table.properties().get(PROPERTY));
  }

  /** Call this last, once all that the first launch must do to the table is done. */
  void putOn(Table table) {
    if (!Objects.equals(digest, table.properties().get(PROPERTY))) {
      UpdateProperties update = table.updateProperties();
      (digest == null ? update.remove(PROPERTY) : update.set(PROPERTY, digest)).commit();
    }
  }
}
