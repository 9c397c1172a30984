package io.tidewater.streams.internal.routes;

import io.tidewater.operators.internal.routing.RouteEvent;
import io.tidewater.operators.internal.routing.RoutingSettings;
import io.tidewater.operators.internal.routing.source.RoutingSource;
import io.tidewater.sinks.SinkTasks;
import io.tidewater.streams.internal.routes.commit.RouteCommitterFactory;
import io.tidewater.streams.internal.routes.commit.StopLog;
import io.tidewater.streams.internal.routes.messages.TableMessage;
import java.util.List;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The dataflow of a job with many tables.
 *
 * <pre>
 * source ─ flows ─┬────────────────────────┬─ writers, by table and key ─ committer
 *                 └─ a rollup's windows ───┘
 * </pre>
 *
 * <p>It keeps nothing in Flink's state. At each start and after each failure, every table goes on
 * from its own offsets, so tables can be added, removed and rolled back one by one.
 *
 * @param title the source's name in Flink's UI
 * @param marksCuts whether commits note their {@link io.tidewater.streams.progress.Cut}
 * @param branches what each of the directory's wired routes needs
 * @param writerMemory the heap for each writer's rows and files; 0 for its share of the process's
 */
public record ManyTablesFlow(
    String title,
    RoutingSettings source,
    StopLog stops,
    boolean marksCuts,
    List<Branch> branches,
    long writerMemory) {
  /** The uid by which the checkpoints of such a job can be told. */
  public static final String SOURCE_UID = "routes-source";

  /** The operators of one wired route. */
  public interface Branch {
    /** Takes the events of all wired routes, and returns its messages for the writers. */
    DataStream<TableMessage> addTo(DataStream<RouteEvent> wired);
  }

  /** Adds it to a job, and returns a stream for background work to go beside. */
  public SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment) {
    SinkTasks.requireAlignedCheckpoints(environment);
    var flows =
        new RoutingSource(source)
            .addTo(environment, title, SOURCE_UID)
            .transform(
                "Copy to side topics and record progress",
                TableMessage.TYPE,
                new RouteFlowOperator(source.kafka(), branches.size()))
            .uid("routes-flow");
    DataStream<TableMessage> messages = flows;
    for (Branch branch : branches) {
      messages = messages.union(branch.addTo(flows.getSideOutput(RouteFlowOperator.WIRED)));
    }
    messages
        .partitionCustom(new ToWriter(), new Itself())
        .transform("Write files", TableMessage.TYPE, new RouteWriterOperator(writerMemory))
        .uid("routes-writer")
        .global()
        .transform("Commit tables", Types.VOID, new RouteCommitterFactory(stops, marksCuts))
        .uid("routes-committer")
        .setParallelism(1)
        .setMaxParallelism(1);
    return flows;
  }

  private record ToWriter() implements Partitioner<TableMessage> {
    @Override
    public int partition(TableMessage message, int writers) {
      return message.writer();
    }
  }

  private record Itself() implements KeySelector<TableMessage, TableMessage> {
    @Override
    public TableMessage getKey(TableMessage message) {
      return message;
    }
  }
}
