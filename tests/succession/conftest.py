import csv
import io
import itertools
from pathlib import Path

import pytest

import samewise

EXAMPLES = Path(__file__).parents[2] / "examples"


def _as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, dict.fromkeys(key for row in rows for key in row))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


class Fleet:
    """Builds a folder of FMCSA files, whose carriers share only what a test gives them."""

    def __init__(self, folder):
        self.folder, self.tables, self._keys = folder, {}, itertools.count(1)

    def add(self, table, **row):
        self.tables.setdefault(table, []).append(row)

    def carrier(self, dot, name=None, added="01-APR-25", vins=(), seen="20250601", **cells):
        self.add(
            "carriers", dot_number=dot, legal_name=name or f"{dot} LLC", add_date=added, **cells
        )
        for vin in vins:
            key = next(self._keys)
            self.add("inspections", inspection_id=key, dot_number=dot, insp_date=seen)
            self.add("inspections-per-unit", inspection_id=key, insp_unit_vehicle_id_number=vin)

    def order(self, dot, date="2025-03-01", status="ACTIVE", **cells):
        self.add("out-of-service-orders", dot_number=dot, oos_date=date, status=status, **cells)

    def closed(self, dot, name=None, **cells):
        self.carrier(dot, name, **{"added": "01-JUN-15", "seen": "20250101"} | cells)
        self.order(dot)

    def write(self):
        self.folder.mkdir(exist_ok=True)
        for table, rows in self.tables.items():
            (self.folder / f"{table}.csv").write_text(_as_csv(rows), encoding="utf-8", newline="")
        return self.folder

    def sweep(self, preset=None, dot=None, **settings):
        config = samewise.SweepSettings(preset=preset or "fmcsa", **settings)
        return samewise.successors(self.write(), config=config, dot=dot)

    def leads(self, preset=None, **settings):
        """Documents by id, best first."""
        return {own["id"]: own for own in self.sweep(preset, **settings).pairs.to_dicts()}


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path / "fmcsa")


@pytest.fixture(scope="session")
def carriers():
    return EXAMPLES / "carriers"


@pytest.fixture(scope="session")
def swept(carriers):
    return samewise.successors(carriers)
