"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="CSV, TSV, xlsx, Parquet, JSON Lines, FtM or BODS."),
]
Link = Annotated[bool, typer.Option("--link", help="No source has duplicates within itself.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="An edited settings.toml.")]
Preset = Annotated[
    str | None, typer.Option(metavar="NAME", help="Stated rules to go by: kyc or exhibitors.")
]
Llm = Annotated[
    bool, typer.Option("--llm", help="Send undecided pairs to the LLM, and follow its verdicts.")
]
Budget = Annotated[
    int | None,
    typer.Option(metavar="CALLS", min=0, help="The most calls to the LLM [default: 500]."),
]
FilesOrNone = Annotated[list[Path] | None, typer.Argument(metavar="FILE...")]
DbOrNone = Annotated[
    str | None, typer.Option("--db", metavar="DB", help="A workspace, in place of files.")
]
Decisions = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="An edited review.csv. May be repeated.")
]
MergeProbability = Annotated[
    float | None,
    typer.Option(metavar="P", help="How likely a match must be to merge [default: 0.8]."),
]
Confirm = Annotated[
    bool, typer.Option("--confirm", "--yes", help="Go ahead with what looks like a mistake.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Out = Annotated[Path, typer.Option("--out", "-o", metavar="OUT", help="The folder for results.")]
Db = Annotated[
    str,
    typer.Option(
        "--db", metavar="DB", envvar="SAMEWISE_DB", help="A file path or a postgresql:// URL."
    ),
]
User = Annotated[
    str | None,
    typer.Option(metavar="NAME", envvar="SAMEWISE_USER", help="Whom the log names."),
]
Why = Annotated[str | None, typer.Option(metavar="TEXT", help="A note for the log.")]
DEFAULT_DB = "samewise.db"
