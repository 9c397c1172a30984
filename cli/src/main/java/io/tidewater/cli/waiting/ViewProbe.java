package io.tidewater.cli.waiting;

import io.tidewater.cli.local.OpenView;
import io.tidewater.jobs.status.ViewCompleteness;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/** Looks at a view, and at all that it is computed from. */
public record ViewProbe(OpenView open, Instant until) implements ReadinessProbe {
  @Override
  public List<TableReadiness> look(Duration patience, Extent extent) throws InterruptedException {
    ViewCompleteness found =
        open.connections()
            .askCatalog(patience, catalog -> ViewCompleteness.of(open.pipeline(), catalog, until));
    return List.of(
        new TableReadiness(
            open.pipeline().table().name(),
            found.obstacle(),
            found.isHopeless(),
            found.obstacle() == null
                ? found.provisos().stream().map(" "::concat).collect(Collectors.joining())
                : ""));
  }
}
