"""Changes a table with PyIceberg, and then expires all snapshots but the current one.

Arguments: the catalog's SQLite file, the table, a filter of the rows to delete, and optionally a
snapshot to roll back to first.
"""

import sqlite3
import sys
from datetime import datetime, timedelta, timezone

from pyiceberg.catalog.sql import SqlCatalog

database, name, rows, *rollback = sys.argv[1:]
(catalog,) = sqlite3.connect(database).execute("SELECT catalog_name FROM iceberg_tables").fetchone()
table = SqlCatalog(catalog, uri=f"sqlite:///{database}").load_table(name)
for snapshot in rollback:
    table.manage_snapshots().rollback_to_snapshot(int(snapshot)).commit()
table.delete(rows)
tomorrow = datetime.now(timezone.utc) + timedelta(days=1)
table.maintenance.expire_snapshots().older_than(tomorrow).commit()
