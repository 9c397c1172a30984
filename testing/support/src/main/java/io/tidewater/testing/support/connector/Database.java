package io.tidewater.testing.support.connector;

/** The databases of the model, each with the way in which its connector spells a place. */
public enum Database {
  MYSQL,
  /** All statements of a transaction share one position. */
  MYSQL_COMPRESSED,
  MYSQL_WITHOUT_GTIDS,
  /** Since 11.4, its row events have no position of their own. */
  MARIADB,
  POSTGRES,
  SQL_SERVER,
  ORACLE,
  DB2,
  UNKNOWN;

  /** Where a change is in its transaction, and where that is in the log. */
  record Place(
      Transaction transaction, long file, long commit, long previous, int statement, int row) {}

  boolean hasGtids() {
    return this == MYSQL || this == MYSQL_COMPRESSED || this == MARIADB;
  }

  boolean hasServerIds() {
    return hasGtids() || this == MYSQL_WITHOUT_GTIDS;
  }

  /** The fields of a change's {@code source}. A previous commit of 0 stands for none. */
  String change(Place at) {
    Transaction transaction = at.transaction;
    long start = at.commit - ConnectorModel.ROOM;
    long written = transaction.firstWrite() + 10L * at.statement + at.row;
    return switch (this) {
      case MYSQL -> binlog("mysql", at, start + 10L * at.statement, mysqlGtid(transaction));
      case MYSQL_COMPRESSED -> binlog("mysql", at, start, mysqlGtid(transaction));
      case MYSQL_WITHOUT_GTIDS -> binlog("mysql", at, start + 10L * at.statement, "null");
      case MARIADB ->
          binlog(
              "mariadb",
              at,
              start,
              "'0-%d-%d'".formatted(transaction.server(), transaction.number()));
      case POSTGRES -> postgres(at.previous, written, transaction.time());
      // The rows of a statement come in any order of their own positions.
      case SQL_SERVER ->
          "'connector':'sqlserver','commit_lsn':'2a:%08x:0004','change_lsn':'2a:%08x:%04x','event_serial_no':1,'ts_ms':%d"
              .formatted(at.commit, start + at.statement, (at.row * 7 + 3) % 5, transaction.time());
      case ORACLE ->
          "'connector':'oracle','commit_scn':'%d','scn':'%d','ts_ms':%d"
              .formatted(at.commit, written, transaction.time());
      case DB2 ->
          "'connector':'db2','commit_lsn':'0:0:%016x','change_lsn':'0:0:%016x','ts_ms':%d"
              .formatted(at.commit, written, transaction.time());
      case UNKNOWN -> "'connector':'another','ts_ms':" + transaction.time();
    };
  }

  /** The fields of a snapshot row's {@code source}. */
  String snapshot(long file, long end, long time) {
    return switch (this) {
      case MYSQL, MYSQL_COMPRESSED, MYSQL_WITHOUT_GTIDS, MARIADB ->
          "'connector':'%s','server_id':0,'gtid':null,'file':'bin.%06d','pos':%d,'row':0,'ts_ms':%d"
              .formatted(this == MARIADB ? "mariadb" : "mysql", file, end, time);
      case POSTGRES -> postgres(0, end, time);
      case SQL_SERVER ->
          "'connector':'sqlserver','commit_lsn':'2a:%08x:0004','change_lsn':null,'ts_ms':%d"
              .formatted(end, time);
      case ORACLE -> "'connector':'oracle','scn':'%d','ts_ms':%d".formatted(end, time);
      case DB2 -> "'connector':'db2','commit_lsn':'0:0:%016x','ts_ms':%d".formatted(end, time);
      case UNKNOWN -> "'connector':'another','ts_ms':" + time;
    };
  }

  private static String binlog(String connector, Place at, long position, String gtid) {
    return "'connector':'%s','server_id':%d,'gtid':%s,'file':'bin.%06d','pos':%d,'row':%d,'ts_ms':%d"
        .formatted(
            connector,
            at.transaction.server(),
            gtid,
            at.file,
            position,
            at.row,
            at.transaction.time() / 1000 * 1000);
  }

  private static String mysqlGtid(Transaction transaction) {
    return "'%08x-0000-0000-0000-000000000000:%d'"
        .formatted(transaction.server(), transaction.number());
  }

  private static String postgres(long previous, long lsn, long time) {
    return "'connector':'postgresql','lsn':%d,'sequence':'[%s,\\'%d\\']','ts_ms':%d"
        .formatted(lsn, previous == 0 ? "null" : "\\'" + previous + "\\'", lsn, time);
  }
}
