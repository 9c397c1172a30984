package io.tidewater.operators.format.internal.debezium;

/** The connectors whose positions are understood. */
enum ConnectorKind {
  /** MySQL and MariaDB. */
  BINLOG,
  POSTGRES,
  SQL_SERVER,
  ORACLE,
  DB2,
  MONGODB,
  OTHER;

  /** Old releases of Debezium do not name the connector, but their fields give it away. */
  static ConnectorKind of(SourceBlock source) {
    String named = source.get("connector");
    if (named != null) {
      return switch (named) {
        case "mysql", "mariadb" -> BINLOG;
        case "postgresql", "postgres" -> POSTGRES;
        case "sqlserver" -> SQL_SERVER;
        case "oracle" -> ORACLE;
        case "db2" -> DB2;
        case "mongodb" -> MONGODB;
        default -> OTHER;
      };
    } else if (source.has("file") && source.has("pos")) {
      return BINLOG;
    } else if (source.has("commit_lsn")) {
      return SQL_SERVER;
    } else if (source.has("lsn")) {
      return POSTGRES;
    }
    return source.has("scn") ? ORACLE : OTHER;
  }

  /**
   * Whether the last numbers of a position can fall inside a transaction. A binlog's row number
   * starts again with each statement that shares its position, and SQL Server sends all deletes of
   * an update before its inserts.
   */
  boolean fallsInsideTransactions() {
    return this == BINLOG || this == SQL_SERVER;
  }
}
