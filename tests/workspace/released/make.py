"""Write the sample workspace for a new format. Those of released formats are never rewritten."""

import gzip
import io
import tempfile
from pathlib import Path

import polars as pl

import samewise
from samewise.workspace.store.migrating import FORMATS

REGISTER = """id,company,phone,city
1,Quillon Marine GmbH,+49 40 7712 0931,Hamburg
2,Tarnwick Optics Ltd,,Leeds
3,Tarnwick Optics Services Ltd,+44 113 496 0777,Leeds
4,Hollenby Systems Inc,+1 415 555 2671,Oakland
"""
CRM = "id,company,phone,city\n7,QM Yachts,+49 421 5590 318,Bremen\n"
STAFF = """id,first_name,last_name,dob,employer_id
1,Annika,Vossberg,1971-03-04,crm:7
2,Annika,Vossberg,1971-03-04,
3,Ingrid,Halvorsen,1990-02-11,
4,Piet,Okonkwo Sr,1985-07-30,
5,Piet,Okonkwo Jr,1985-07-30,
6,Piet,Okonkwo,1985-07-30,
"""
SETTINGS = samewise.Settings(
    fields={"phone": {"significant": True}, "city": {"significant": True, "hold": True}},
    sources={"register": {"trust": 0.9, "supplies": ["phone"]}},
)


def rows(text):
    return pl.read_csv(io.StringIO(text), infer_schema=False)


def fill(ws):
    ws.load(rows(REGISTER), source="register", config=SETTINGS)
    ws.load({"crm": rows(CRM), "staff": rows(STAFF)})
    ws.decide("register:1", "crm:7", "same", why="a trading name")
    ws.decide("staff:1", "staff:2", "different")
    ws.load(rows(REGISTER.replace("Hamburg", "Kiel"))[:3], source="register", replace=True)
    ws.pick("register:1", "phone")
    ws.rekey("register:2", "r2")
    ws.erase("staff:3")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with samewise.Workspace(path := Path(folder, "sample.db"), user="fixture") as workspace:
            fill(workspace)
        with Path(__file__).with_name(f"{FORMATS[-1]}.db.gz").open("xb") as file:
            file.write(gzip.compress(path.read_bytes(), mtime=0))
