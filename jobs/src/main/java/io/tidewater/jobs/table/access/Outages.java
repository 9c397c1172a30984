package io.tidewater.jobs.table.access;

import io.tidewater.operators.kafka.TopicException;
import io.tidewater.sinks.retry.Retry;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.kafka.common.errors.RetriableException;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/**
 * Tells an outage of a catalog, a store or a broker from a failure that would happen again.
 *
 * <p>Some failures could be either, such as a rejected password. A command reports those at once,
 * because its settings have never been seen to work: it waits only if {@link #isKnownOutage}. A
 * running job has connected before, so it waits unless {@link #rethrowIfLasting} throws.
 */
public final class Outages {
  /** The classes of SQL states for a lost connection, a lack of resources and a shutdown. */
  private static final String TRANSIENT_STATES = "(08|53|57)...";

  private Outages() {}

  /** Whether the failure shows that a server is slow or down, so that asking later may help. */
  public static boolean isKnownOutage(Throwable failure) {
    return Retry.causes(failure).anyMatch(Outages::isTransient)
        && Retry.causes(failure).noneMatch(Outages::isMisconfiguration);
  }

  /**
   * Whether JDBC has no driver for a URL. Drivers report the same SQL state when they cannot
   * connect.
   */
  public static boolean isMissingDriver(Throwable cause) {
    StackTraceElement[] trace = cause.getStackTrace();
    return cause instanceof SQLException
        && trace.length > 0
        && trace[0].getClassName().equals(DriverManager.class.getName());
  }

  /** Throws a failure that no outage can cause, such as a bug. */
  public static void rethrowIfLasting(RuntimeException failure) {
    if (failure instanceof NullPointerException
        || failure instanceof ClassCastException
        || failure instanceof IndexOutOfBoundsException
        || failure instanceof NumberFormatException
        || failure instanceof ArithmeticException
        || failure instanceof UnsupportedOperationException
        || (failure instanceof TopicException && failure.getCause() == null)) {
      throw failure;
    }
  }

  private static boolean isMisconfiguration(Throwable cause) {
    return cause instanceof SSLHandshakeException
        || cause instanceof FileNotFoundException
        || cause instanceof FileSystemException;
  }

  private static boolean isTransient(Throwable cause) {
    if (cause instanceof SQLException sql) {
      return sql instanceof SQLTransientException
          || (sql instanceof SQLiteException
              && sql.getErrorCode() == SQLiteErrorCode.SQLITE_BUSY.code)
          || (String.valueOf(sql.getSQLState()).matches(TRANSIENT_STATES) && !isMissingDriver(sql));
    }
    return cause instanceof TimeoutException
        || cause instanceof IOException
        || cause instanceof RetriableException
        || cause instanceof ServiceFailureException
        || cause instanceof ServiceUnavailableException
        // A status without a class of its own, such as 429 or a gateway's 502.
        || cause.getClass() == RESTException.class;
  }
}
