package io.tidewater.cli.connection;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.table.access.Outages;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;

/**
 * Makes first contact with a broker or a catalog. Their clients retry for minutes, or wait for
 * ever; here a failure is a {@link CommandException} that comes soon and names the address.
 */
public final class ConnectionCheck {
  /** How long commands wait for a first answer. */
  public static final Duration PATIENCE = Duration.ofSeconds(15);

  private final Duration patience;

  /** Gives up after this long. */
  public ConnectionCheck(Duration patience) {
    this.patience = patience;
  }

  /** Returns once the cluster has answered. */
  public void broker(KafkaAccess kafka) throws InterruptedException {
    String what = "the Kafka broker at " + kafka.brokers();
    Admin admin;
    try {
      admin = kafka.admin();
    } catch (KafkaException e) {
      throw unreachable(what, e);
    }
    try {
      await(what, admin.describeCluster().clusterId().toCompletionStage().toCompletableFuture());
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  /** Opens a catalog, and asks it about a table because some connect only then. */
  public OpenCatalog catalog(Map<String, String> properties, TableIdentifier table)
      throws InterruptedException {
    CompletableFuture<OpenCatalog> opening = inBackground(() -> open(properties, table));
    try {
      return await("the catalog at " + address(properties), opening);
    } catch (CommandException | InterruptedException e) {
      var unused = opening.thenAccept(OpenCatalog::close);
      throw e;
    }
  }

  /** Queries an open catalog. A query that times out keeps running in the background. */
  public <T> T answer(Map<String, String> properties, Supplier<T> question)
      throws InterruptedException {
    try {
      return await("the catalog at " + address(properties), inBackground(question));
    } catch (CommandException e) {
      if (!Outages.isKnownOutage(e)
          && e.getCause() instanceof ExecutionException failed
          && failed.getCause() instanceof RuntimeException refusal) {
        throw refusal;
      }
      throw e;
    }
  }

  /** Closes a catalog without waiting for its unanswered queries. */
  public static void abandon(OpenCatalog catalog) {
    var unused =
        inBackground(
            () -> {
              catalog.close();
              return catalog;
            });
  }

  private static OpenCatalog open(Map<String, String> properties, TableIdentifier table) {
    OpenCatalog open = Catalogs.open(properties);
    try {
      open.catalog().tableExists(table);
      return open;
    } catch (RuntimeException e) {
      open.close();
      throw e;
    }
  }

  // A read from a socket cannot be interrupted, so its thread must be one that can be left behind.
  private static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
    return CompletableFuture.supplyAsync(
        work,
        task -> {
          var thread = new Thread(task, "open-catalog");
          thread.setDaemon(true);
          thread.start();
        });
  }

  /** Where a catalog is, without credentials. */
  public static String address(Map<String, String> properties) {
    String address =
        properties.getOrDefault(
            CatalogProperties.URI,
            properties.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "its default address"));
    return UrlSecrets.hide(address).replace(UrlSecrets.MASK + "@", "").replaceFirst("[?;].*", "");
  }

  private <T> T await(String what, CompletableFuture<T> answer) throws InterruptedException {
    try {
      return answer.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw CommandException.failed(
          "Cannot reach %s: no answer in %s seconds.".formatted(what, patience.toSeconds()), e);
    } catch (ExecutionException e) {
      throw unreachable(what, e);
    }
  }

  private static CommandException unreachable(String what, Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    // Such errors give just a name as their message.
    boolean terse =
        root.getMessage() == null
            || root instanceof ClassNotFoundException
            || root instanceof IOException;
    boolean lacksJar = root instanceof ClassNotFoundException || Outages.isMissingDriver(root);
    String hint = lacksJar ? ". If a jar is missing, add it to TIDEWATER_CLASSPATH." : "";
    String why = terse ? root.getClass().getSimpleName() + ": " : "";
    return CommandException.failed(
        UrlSecrets.hide(
            "Cannot reach " + what + ": " + why + Objects.toString(root.getMessage(), "") + hint),
        failure);
  }
}
