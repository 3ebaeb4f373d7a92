"""Write the sample workspace for a new format. Those of released formats are never rewritten."""

import gzip
import io
import os
import runpy
import tempfile
import threading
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
SITES = "id,name,website\n1,Ulmros,expo.com\n2,Kirdel,expo.com\n3,Zanpol,zanpol.com\n"
SITE_POLICY = {
    "values": {"website": {"unique": True}},
    "rules": [{"name": "same domain", "same": ["website"], "then": "merge"}],
}
SETTINGS = samewise.Settings(
    types={"site": SITE_POLICY},
    fields={"phone": {"significant": True}, "city": {"significant": True, "hold": True}},
    sources={"register": {"trust": 0.9, "supplies": ["phone"]}, "sites": {"type": "site"}},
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
    ws.load(rows(SITES), source="sites")
    ws.decide("sites:1", "sites:2", "different")
    ws.load(rows("id,full_name\n1,Maria Keller\n2,Maria Keller\n"), source="guests")
    ws.adjudicate()
    for source, share in (("filings", 40), ("provider", 60)):
        stated = f"owner,asset,percentage,start\nstaff:4,register:3,{share},2020-01-01\n"
        ws.load(rows(stated), source=source)
    ws.keep_leads(samewise.successors(Path(__file__).parents[3] / "examples/carriers"))
    ws.judge(9000201, 9000202, "dismissed")


if __name__ == "__main__":
    llm = runpy.run_path(str(Path(__file__).parents[2] / "conftest.py"))["StandIn"]()
    llm.judge = lambda a, b: (True, 0.5)
    threading.Thread(target=llm.serve_forever, daemon=True).start()
    os.environ |= {"ANTHROPIC_BASE_URL": llm.url, "ANTHROPIC_API_KEY": "none"}
    with tempfile.TemporaryDirectory() as folder:
        with samewise.Workspace(path := Path(folder, "sample.db"), user="fixture") as workspace:
            fill(workspace)
        with Path(__file__).with_name(f"{FORMATS[-1]}.db.gz").open("xb") as file:
            file.write(gzip.compress(path.read_bytes(), mtime=0))
