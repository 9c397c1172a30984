package io.tidewater.streams.internal.routes.messages;

import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.operators.internal.types.Codec;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.SinkTasks;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;

/** Sends messages between tasks. They are never stored. */
record TableMessageCodec() implements Codec<TableMessage> {
  private static final int WRITE = 0;
  private static final int OPEN = 1;
  private static final int ADVANCED = 2;
  private static final int TIMED = 3;
  private static final int PART = 4;
  private static final int STOP = 5;
  private static final BytePrimitiveArraySerializer BYTES = BytePrimitiveArraySerializer.INSTANCE;
  private static final List<RouteStop.Kind> STOPS = List.of(RouteStop.Kind.values());

  @Override
  public void write(TableMessage message, DataOutputView out) throws IOException {
    out.writeInt(message.id());
    if (message instanceof TableMessage.Write write) {
      begin(WRITE, write.sink(), out);
      SinkTasks.write(write.change(), out);
    } else if (message instanceof TableMessage.Open open) {
      begin(OPEN, 0, out);
      StringValue.writeString(open.name(), out);
      BYTES.serialize(open.sinks(), out);
    } else if (message instanceof TableMessage.Advanced advanced) {
      begin(ADVANCED, advanced.sink(), out);
      SinkTasks.write(new Change.Read(advanced.advance()), out);
    } else if (message instanceof TableMessage.Timed timed) {
      begin(TIMED, timed.sink(), out);
      out.writeInt(timed.sender());
      out.writeInt(timed.senders());
      out.writeLong(timed.watermark());
    } else if (message instanceof TableMessage.Part part) {
      begin(PART, part.sink(), out);
      BYTES.serialize(part.part(), out);
    } else {
      var stop = (TableMessage.Stop) message;
      begin(STOP, 0, out);
      StringValue.writeString(stop.name(), out);
      out.writeByte(STOPS.indexOf(stop.stop().kind()));
      StringValue.writeString(stop.stop().reason(), out);
    }
  }

  @Override
  public TableMessage read(DataInputView in) throws IOException {
    int id = in.readInt();
    int kind = in.readByte();
    int sink = in.readByte();
    return switch (kind) {
      case WRITE -> new TableMessage.Write(id, 0, sink, SinkTasks.read(in));
      case OPEN -> new TableMessage.Open(id, 0, StringValue.readString(in), BYTES.deserialize(in));
      case ADVANCED ->
          new TableMessage.Advanced(id, 0, sink, ((Change.Read) SinkTasks.read(in)).advance());
      case TIMED -> new TableMessage.Timed(id, 0, sink, in.readInt(), in.readInt(), in.readLong());
      case PART -> new TableMessage.Part(id, 0, sink, BYTES.deserialize(in));
      case STOP ->
          new TableMessage.Stop(
              id,
              0,
              StringValue.readString(in),
              new RouteStop(STOPS.get(in.readByte()), StringValue.readString(in)));
      default -> throw new IOException("Unknown kind of message: " + kind);
    };
  }

  private static void begin(int kind, int sink, DataOutputView out) throws IOException {
    out.writeByte(kind);
    out.writeByte(sink);
  }
}
