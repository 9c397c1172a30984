package io.tidewater.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.tidewater.jobs.launch.UrlSecrets;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;

/** Standard output for results and standard error for the rest, both in UTF-8. */
public final class Terminal {
  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .rootValueSeparator("")
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
          .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
          .build();

  private final StandardOutput out;
  private final PrintStream err;

  /** Neither stream is ever closed. */
  public Terminal(OutputStream out, OutputStream err) {
    this.out = new StandardOutput(out);
    this.err = new PrintStream(err, true, UTF_8);
  }

  /** Prints a line of the result. */
  public void result(String line) {
    byte[] bytes = (line + "\n").getBytes(UTF_8);
    out.write(bytes, 0, bytes.length);
    out.flush();
  }

  /**
   * The same, for a command whose exit code must give its verdict even if the reader has closed the
   * pipe.
   */
  public void resultIfRead(String line) {
    try {
      result(line);
    } catch (OutputClosedException readerLeft) {
      // The exit code is still to come.
    }
  }

  /** Writes results as JSON. The caller ends each line, and closes the generator to flush it. */
  public JsonGenerator json() throws IOException {
    return JSON.createGenerator(out);
  }

  /** The same JSON, to another stream, which the caller closes. */
  public static JsonGenerator json(OutputStream other) throws IOException {
    return JSON.createGenerator(other);
  }

  /** Prints a line of progress, a warning or an error, without the credentials of its URLs. */
  public void note(String line) {
    err.println(UrlSecrets.hide(line));
  }
}
