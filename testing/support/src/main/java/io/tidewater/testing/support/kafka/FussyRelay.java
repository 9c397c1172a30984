package io.tidewater.testing.support.kafka;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.InitProducerIdRequest;
import org.apache.kafka.common.requests.ProduceRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.requests.ResponseHeader;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Stands in front of the test's broker, and refuses idempotent producers and compressed records, as
 * some hosted services do. Kafka itself has no setting for either.
 */
public final class FussyRelay implements AutoCloseable {
  private final ServerSocket server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile int brokerPort;

  public FussyRelay() {
    try {
      server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    threads.execute(this::acceptAll);
  }

  public String address() {
    return "127.0.0.1:" + server.getLocalPort();
  }

  public String listener() {
    return "PLAINTEXT://" + address();
  }

  public void relayTo(String address) {
    brokerPort = Utils.getPort(address);
  }

  @Override
  public void close() throws IOException {
    server.close();
    threads.shutdownNow();
  }

  private void acceptAll() {
    try {
      while (true) {
        Socket client = server.accept();
        threads.execute(() -> serve(client));
      }
    } catch (IOException closed) {
      // The tests are over.
    }
  }

  private void serve(Socket client) {
    if (brokerPort == 0) {
      Utils.closeQuietly(client, "a client that came too early");
      return;
    }
    try (client;
        var broker = new Socket(InetAddress.getLoopbackAddress(), brokerPort)) {
      while (true) {
        byte[] request = read(client);
        byte[] refusal = refusalOf(ByteBuffer.wrap(request));
        if (refusal == null) {
          write(request, broker);
        }
        write(refusal == null ? read(broker) : refusal, client);
      }
    } catch (IOException hungUp) {
      // Either side may do that at any time.
    }
  }

  private static byte @Nullable [] refusalOf(ByteBuffer bytes) {
    RequestHeader header = RequestHeader.parse(bytes);
    AbstractRequest request =
        AbstractRequest.parseRequest(
                header.apiKey(), header.apiVersion(), new ByteBufferAccessor(bytes))
            .request;
    Errors error;
    if (request instanceof InitProducerIdRequest) {
      error = Errors.CLUSTER_AUTHORIZATION_FAILED;
    } else if (request instanceof ProduceRequest produce && isCompressed(produce)) {
      error = Errors.UNSUPPORTED_FOR_MESSAGE_FORMAT;
    } else {
      return null;
    }
    ResponseHeader answer = header.toResponseHeader();
    return Utils.toArray(
        RequestUtils.serialize(
            answer.data(),
            answer.headerVersion(),
            request.getErrorResponse(error.exception()).data(),
            header.apiVersion()));
  }

  private static boolean isCompressed(ProduceRequest request) {
    return request.data().topicData().stream()
        .flatMap(topic -> topic.partitionData().stream())
        .anyMatch(partition -> ((MemoryRecords) partition.records()).firstBatch().isCompressed());
  }

  private static byte[] read(Socket socket) throws IOException {
    var in = new DataInputStream(socket.getInputStream());
    return in.readNBytes(in.readInt());
  }

  private static void write(byte[] frame, Socket socket) throws IOException {
    socket
        .getOutputStream()
        .write(
            ByteBuffer.allocate(Integer.BYTES + frame.length)
                .putInt(frame.length)
                .put(frame)
                .array());
  }
}
