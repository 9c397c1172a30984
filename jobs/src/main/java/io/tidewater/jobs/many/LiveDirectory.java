package io.tidewater.jobs.many;

import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.operators.internal.routing.RouteDirectory;
import java.util.List;

/**
 * The routes of the live job: its fixed tables, those that topics name, and those that scouts find.
 */
record LiveDirectory(TableSet set, RouteOptions options, WiredRollups rollups)
    implements RouteDirectory {
  @Override
  public List<String> wiredRoutes() {
    return rollups.names();
  }

  @Override
  public Session open() {
    return new LiveSession(this);
  }
}
