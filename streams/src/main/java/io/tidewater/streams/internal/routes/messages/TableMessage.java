package io.tidewater.streams.internal.routes.messages;

import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.operators.internal.types.InFlightType;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.SinkTasks;
import io.tidewater.sinks.progress.Advance;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.InstantiationUtil;

/**
 * What the writers and the committer of many tables are sent. Each message names its route by id,
 * and a sink by its place among the route's.
 */
public sealed interface TableMessage {
  TypeInformation<TableMessage> TYPE =
      new InFlightType<>(TableMessage.class, new TableMessageCodec());

  int id();

  /** The writer that it goes to or through. It is not sent. */
  int writer();

  /** Comes on each channel before anything else of the route, with its sinks in serialized form. */
  @SuppressWarnings("ArrayRecordComponent") // Only the first of many copies is ever opened.
  record Open(int id, int writer, String name, byte[] sinks) implements TableMessage {
    public List<SinkTasks> openSinks(ClassLoader loader) throws IOException {
      try {
        return InstantiationUtil.deserializeObject(sinks, loader);
      } catch (ClassNotFoundException e) {
        throw new IOException(e);
      }
    }
  }

  /** A row, a delete or a truncate. Its row is binary, and is reused once it has been emitted. */
  record Write(int id, int writer, int sink, Change change) implements TableMessage {}

  /** Offsets and counts, which pass the writer by. */
  record Advanced(int id, int writer, int sink, Advance advance) implements TableMessage {}

  /** The watermark of one of so many senders, in Flink's terms. */
  record Timed(int id, int writer, int sink, int sender, int senders, long watermark)
      implements TableMessage {}

  /** What a writer has cut. */
  @SuppressWarnings("ArrayRecordComponent") // It is only passed on.
  record Part(int id, int writer, int sink, byte[] part) implements TableMessage {}

  /** Nothing more of the route may be committed. It may never have been opened. */
  record Stop(int id, int writer, String name, RouteStop stop) implements TableMessage {}
}
