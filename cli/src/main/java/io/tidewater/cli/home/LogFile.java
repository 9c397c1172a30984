package io.tidewater.cli.home;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.launch.UrlSecrets;
import java.io.File;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.RollingFileAppender;
import org.apache.logging.log4j.core.appender.rolling.RollingFileManager;
import org.apache.logging.log4j.core.appender.rolling.RolloverDescription;
import org.apache.logging.log4j.core.appender.rolling.RolloverDescriptionImpl;
import org.apache.logging.log4j.core.appender.rolling.SizeBasedTriggeringPolicy;
import org.apache.logging.log4j.core.appender.rolling.action.FileRenameAction;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.apache.logging.log4j.core.pattern.RegexReplacement;

/**
 * Sends all logging to {@code logs/<command>.log}, which becomes {@code .log.1} when it is full.
 */
public final class LogFile implements AutoCloseable {
  private static final String MAX_SIZE = "10MB";
  private static final AtomicLong APPENDERS = new AtomicLong();

  private final Path path;
  private final LoggerContext context = LoggerContext.getContext(false);
  private final Appender appender;

  /** Starts logging. */
  public LogFile(Home home, String command) {
    path = home.directory("logs").resolve(command + ".log");
    try {
      appender = appender(path, context);
    } catch (IllegalStateException e) {
      throw CommandException.failed("Cannot write " + path + ". Choose another --home.", e);
    }
    appender.start();
    context.getConfiguration().getRootLogger().addAppender(appender, null, null);
  }

  /** The file being written. */
  public Path path() {
    return path;
  }

  @Override
  public void close() {
    context.getConfiguration().getRootLogger().removeAppender(appender.getName());
    appender.stop();
  }

  private static Appender appender(Path path, LoggerContext context) {
    var layout =
        PatternLayout.newBuilder()
            .withConfiguration(context.getConfiguration())
            .withCharset(UTF_8)
            .withPattern("%d{ISO8601}{UTC}Z %-5level [%t] %c{1.} %msg%n")
            .withRegexReplacement(
                RegexReplacement.createRegexReplacement(UrlSecrets.PATTERN, UrlSecrets.MASK))
            .build();
    // Log4j would expand "%" and "${" in a file pattern, so the path stays out of it.
    return RollingFileAppender.newBuilder()
        .withFileName(path.toString())
        .withFilePattern("%i")
        .withStrategy(LogFile::keepOnePrevious)
        .withPolicy(SizeBasedTriggeringPolicy.createPolicy(MAX_SIZE))
        .setConfiguration(context.getConfiguration())
        .setName("file-" + APPENDERS.incrementAndGet())
        .setLayout(layout)
        .build();
  }

  private static RolloverDescription keepOnePrevious(RollingFileManager manager) {
    String file = manager.getFileName();
    return new RolloverDescriptionImpl(
        file, true, new FileRenameAction(new File(file), new File(file + ".1"), true), null);
  }
}
