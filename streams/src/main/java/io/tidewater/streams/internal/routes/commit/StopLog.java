package io.tidewater.streams.internal.routes.commit;

import io.tidewater.operators.internal.routing.RouteStop;
import java.io.Serializable;

/**
 * Keeps it where {@code status} can find it that a table has stopped. It may be called from several
 * threads.
 */
public interface StopLog extends Serializable {
  /** The name may be of a table that does not exist, or of no table. */
  void stopped(String route, RouteStop stop);

  /** The table has started, and any stop that was noted is over. */
  void started(String route);
}
