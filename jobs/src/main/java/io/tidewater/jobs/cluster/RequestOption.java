package io.tidewater.jobs.cluster;

import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The option that makes a job do its work once, however often it is deployed. */
final class RequestOption {
  /** A request for many tables is recorded in a few, in case one is dropped. */
  private static final int COPIES = 3;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(
      names = "--request",
      paramLabel = "ID",
      description =
          "Do nothing if the table records this request as done, and else record it once it is. Default: TIDEWATER_REQUEST.")
  private String id = System.getenv().getOrDefault("TIDEWATER_REQUEST", "");

  boolean isGiven() {
    return !id.isEmpty();
  }

  /** Whether the work is done already, which the user is then told. Changes no table. */
  boolean isDone(ClusterEnvironment cluster, ClusterDefinition open, Supplier<String> arguments)
      throws IOException, InterruptedException {
    if (!isGiven()) {
      return false;
    }
    String asked = arguments.get();
    Optional<Instant> done =
        open.ask(
            cluster,
            () ->
                requestsIn(open)
                    .flatMap(requests -> requests.find(idFor(open), asked).stream())
                    .findFirst());
    done.ifPresent(
        time ->
            cluster.note(
                "This request was done at %s, and is not repeated. For another `%s`, give another id; with the chart, change %2$s.nonce."
                    .formatted(time, command.name())));
    return done.isPresent();
  }

  void recordAsDone(ClusterEnvironment cluster, ClusterDefinition open, Supplier<String> arguments)
      throws IOException, InterruptedException {
    if (isGiven()) {
      String asked = arguments.get();
      open.ask(
          cluster,
          () -> {
            requestsIn(open)
                .limit(COPIES)
                .forEach(requests -> requests.add(idFor(open), asked, Instant.now()));
            return true;
          });
    }
  }

  /** What was done for one table, alone or among others, is not done for all. */
  private String idFor(ClusterDefinition open) {
    return open instanceof ClusterTables tables && tables.only().isEmpty()
        ? id + "\0all tables"
        : id;
  }

  private Stream<CompletedRequests> requestsIn(ClusterDefinition open) throws InterruptedException {
    return open.requestTables().stream()
        .flatMap(name -> Catalogs.find(open.catalog(), name).stream())
        .map(table -> new CompletedRequests(table, command.name()));
  }
}
