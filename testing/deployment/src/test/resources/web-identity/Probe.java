import com.amazonaws.Request;
import com.amazonaws.handlers.RequestHandler2;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.Path;
import org.apache.flink.fs.s3hadoop.S3FileSystemFactory;

/** Looks for a file through Flink's S3 plugin, with the options that it is given as name=value. */
public final class Probe extends RequestHandler2 {
  /** The plugin's SDK has no option for the address of STS. */
  @Override
  public void beforeRequest(Request<?> request) {
    request.setEndpoint(URI.create(System.getProperty("aws")));
  }

  public static void main(String[] options) throws Exception {
    Thread.currentThread().setContextClassLoader(Probe.class.getClassLoader());
    Map<String, String> given = new HashMap<>();
    for (String option : options) {
      given.put(option.split("=", 2)[0], option.split("=", 2)[1]);
    }
    S3FileSystemFactory plugin = new S3FileSystemFactory();
    plugin.configure(Configuration.fromMap(given));
    plugin.create(URI.create("s3://lake")).exists(new Path("s3://lake/flink"));
    System.exit(0);
  }
}
