"""Reads the table at a metadata location with PyIceberg, and prints it as `tidewater scan` does."""

import base64
import json
import sys
import uuid
from datetime import datetime, timedelta

from pyiceberg import types
from pyiceberg.table import StaticTable

NANOS_IN = {"us": 1000, "ns": 1}


def date_time(scalar):
    seconds, nanos = divmod(scalar.value * NANOS_IN[scalar.type.unit], 10**9)
    fraction = f".{nanos:09}"
    while fraction.endswith("000"):
        fraction = fraction[:-3]
    return (datetime(1970, 1, 1) + timedelta(seconds=seconds)).isoformat() + fraction.rstrip(".")


def simple(kind, scalar):
    if isinstance(kind, (types.TimestamptzType, types.TimestamptzNanoType)):
        return date_time(scalar) + "Z"
    if isinstance(kind, (types.TimestampType, types.TimestampNanoType)):
        return date_time(scalar)
    if isinstance(kind, types.TimeType):
        return date_time(scalar).split("T")[1]
    value = scalar.as_py()
    if isinstance(kind, types.DateType):
        return value.isoformat()
    if isinstance(kind, types.UUIDType):
        return str(uuid.UUID(bytes=value) if isinstance(value, bytes) else value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value


def members(pairs):
    return "{" + ",".join(f"{json.dumps(str(name))}:{value}" for name, value in pairs) + "}"


def text(kind, scalar):
    """JSON, put together by hand so that decimals stay exact."""
    if not scalar.is_valid:
        return "null"
    if isinstance(kind, types.StructType):
        return members((f.name, text(f.field_type, scalar[f.name])) for f in kind.fields)
    if isinstance(kind, types.ListType):
        return "[" + ",".join(text(kind.element_type, item) for item in scalar.values) + "]"
    if isinstance(kind, types.MapType):
        return members(
            (simple(kind.key_type, entry[0]), text(kind.value_type, entry[1]))
            for entry in scalar.values
        )
    if isinstance(kind, types.DecimalType):
        return format(scalar.as_py(), "f")
    return json.dumps(simple(kind, scalar))


table = StaticTable.from_metadata(sys.argv[1])
rows = table.scan().to_arrow()
for row in range(rows.num_rows):
    print(members((f.name, text(f.field_type, rows[f.name][row])) for f in table.schema().fields))
