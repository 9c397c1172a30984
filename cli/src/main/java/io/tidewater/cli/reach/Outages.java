package io.tidewater.cli.reach;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.kafka.common.errors.RetriableException;

/** Tells a catalog or a broker that is slow or away from one that refuses the settings. */
public final class Outages {
  /** The classes of SQL states for a lost connection, a lack of resources and a shutdown. */
  private static final String PASSING_STATES = "(08|53|57)...";

  private Outages() {}

  /** Whether asking again later may help. */
  public static boolean mayPass(Throwable failure) {
    return ExceptionUtils.findThrowable(failure, Outages::isOutage).isPresent()
        && ExceptionUtils.findThrowable(failure, Outages::isLasting).isEmpty();
  }

  private static boolean isLasting(Throwable cause) {
    return cause instanceof SSLHandshakeException
        || cause instanceof FileNotFoundException
        || cause instanceof FileSystemException;
  }

  private static boolean isOutage(Throwable cause) {
    if (cause instanceof SQLException sql) {
      String message = String.valueOf(sql.getMessage());
      return sql instanceof SQLTransientException
          || message.contains("SQLITE_BUSY")
          || (String.valueOf(sql.getSQLState()).matches(PASSING_STATES)
              && !message.startsWith("No suitable driver"));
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
