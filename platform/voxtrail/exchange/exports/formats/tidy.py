"""Tidy tables as CSV or Parquet, with a data dictionary."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from voxtrail.exchange.exports import tables
from voxtrail.exchange.exports.dataset import Dataset
from voxtrail.exchange.exports.records import Json
from voxtrail.exchange.exports.tables import Table
from voxtrail_analytics.tables import write_csv

ROW_GROUP = 2000


def write_as_csv(dataset: Dataset, folder: Path) -> None:
    for table in tables.tidy(dataset):
        save_table(dataset, table, folder)
    _dictionary(dataset, folder)


def write_as_parquet(dataset: Dataset, folder: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {
        "text": pa.string(),
        "integer": pa.int32(),
        "number": pa.float64(),
        "boolean": pa.bool_(),
    }
    for table in tables.tidy(dataset):
        fields = [
            pa.field(c.name, types[c.type], metadata={"meaning": c.meaning}) for c in table.columns
        ]
        schema = pa.schema(fields, metadata={"notice": dataset.notice})
        rows = chain.from_iterable(map(table.rows, dataset))
        with pq.ParquetWriter(folder / f"{table.name}.parquet", schema) as writer:
            while batch := list(islice(rows, ROW_GROUP)):
                writer.write_table(pa.Table.from_pylist(batch, schema))
    _dictionary(dataset, folder)


def save_table(dataset: Dataset, table: Table, folder: Path) -> None:
    rows = chain.from_iterable(map(table.rows, dataset))
    save_csv(folder / f"{table.name}.csv", table.names, rows)


def save_csv(path: Path, names: Sequence[str], rows: Iterable[Json]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, chain([names], ([plain(row.get(name)) for name in names] for row in rows)))


def save_json(path: Path, content: Any) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        json.dump(content, file, indent=2, ensure_ascii=False)
        file.write("\n")


def plain(value: Any) -> Any:
    """1 and 0 for yes and no, and 3 for 3.0, which every statistics package reads alike."""
    whole = isinstance(value, bool) or (isinstance(value, float) and value.is_integer())
    return int(value) if whole else value


def _dictionary(dataset: Dataset, folder: Path) -> None:
    save_csv(
        folder / "dictionary.csv",
        ["table", "column", "type", "meaning", "values"],
        (
            {
                "table": t.name,
                "column": c.name,
                "type": c.type,
                "meaning": c.meaning,
                "values": " | ".join(c.choices),
            }
            for t in (*tables.tidy(dataset), *tables.identifiable(dataset))
            for c in t.columns
        ),
    )
