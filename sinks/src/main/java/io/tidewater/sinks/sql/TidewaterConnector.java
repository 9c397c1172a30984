package io.tidewater.sinks.sql;

import io.tidewater.sinks.progress.TableProgress;
import java.time.Duration;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/**
 * Flink SQL's {@code 'connector' = 'tidewater'}, which reads a table's changes and writes through
 * the sink.
 *
 * <p>It checks nothing itself. Flink adds all options to the message of a factory's failure, and
 * does not know that a catalog's {@code credential} or {@code uri} is secret.
 */
@Internal
public final class TidewaterConnector
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  static final String CATALOG_PREFIX = "catalog.";
  static final ConfigOption<String> TABLE_NAME =
      ConfigOptions.key("table-name").stringType().noDefaultValue();
  static final ConfigOption<String> SCRATCH =
      ConfigOptions.key("scratch-directory").stringType().noDefaultValue();
  static final ConfigOption<Boolean> BOUNDED =
      ConfigOptions.key("bounded").booleanType().defaultValue(false);
  static final ConfigOption<Duration> POLL_INTERVAL =
      ConfigOptions.key("poll-interval").durationType().noDefaultValue();
  static final ConfigOption<String> ORDER_BY =
      ConfigOptions.key("order-by").stringType().noDefaultValue();
  static final ConfigOption<String> PROGRESS_NAME =
      ConfigOptions.key("progress-name").stringType().defaultValue(TableProgress.LIVE);
  static final ConfigOption<Boolean> RECORD_WATERMARK =
      ConfigOptions.key("record-watermark").booleanType().defaultValue(false);
  static final ConfigOption<String> SECRET =
      ConfigOptions.key("secret").stringType().noDefaultValue();

  /** For Java's service loader. */
  public TidewaterConnector() {}

  @Override
  public String factoryIdentifier() {
    return "tidewater";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of(TABLE_NAME);
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of(
        SCRATCH, BOUNDED, POLL_INTERVAL, ORDER_BY, PROGRESS_NAME, RECORD_WATERMARK, SECRET);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
    DeclaredTable table = new DeclaredTable(context);
    return new ConnectorSource(table, table.type());
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    return new ConnectorSink(new DeclaredTable(context));
  }
}
