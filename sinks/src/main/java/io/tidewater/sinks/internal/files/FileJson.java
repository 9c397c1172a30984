package io.tidewater.sinks.internal.files;

import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.JsonUtil;

/** Data files in the JSON form that Iceberg's REST specification fixes. */
public final class FileJson {

  private FileJson() {}

  static String write(DataFile file, PartitionSpec spec) {
    return ContentFileParser.toJson(file, spec);
  }

  public static DataFile read(String json, Table table) {
    return (DataFile) JsonUtil.parse(json, node -> ContentFileParser.fromJson(node, table.specs()));
  }
}
