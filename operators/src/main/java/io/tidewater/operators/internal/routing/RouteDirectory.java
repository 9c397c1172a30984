package io.tidewater.operators.internal.routing;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Says which routes a job has, and prepares them. It is used on the JobManager. */
public interface RouteDirectory extends Serializable {
  /**
   * The routes that have operators of their own in the job. The n-th has the id n, and can only be
   * started again by restarting the job.
   */
  List<String> wiredRoutes();

  /** Connects. */
  Session open();

  /**
   * It is called from several threads. A failure that is wrapped in Flink's {@code
   * SuppressRestartsException} stops the route until the job's next start; any other is retried.
   */
  interface Session extends AutoCloseable {
    /** The routes that should run while the brokers have these topics, each with its own. */
    Map<String, List<String>> wanted(Set<String> topics);

    /** Makes a route's tables ready. It is empty while no record has given them their columns. */
    Optional<Route> prepare(String name, List<String> topics) throws Exception;

    /** Creates the table that a scout's text names, so that every later start finds it. */
    Admission admit(String scout, String text) throws Exception;

    @Override
    void close();
  }

  /** What becomes of a text that a scout has found. */
  sealed interface Admission extends Serializable {
    /** It has a table, which is to be filled by the route of this name. */
    record Admitted(String route, List<String> topics) implements Admission {}

    /** Its records are dead letters, for this reason. */
    record Refused(String reason) implements Admission {}

    /** The same for every text that has no table yet, since there is no room for another. */
    record Full(String reason) implements Admission {}
  }
}
