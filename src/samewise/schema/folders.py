"""Where samewise keeps what it could make again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("SAMEWISE_CACHE_DIR") or platformdirs.user_cache_dir("samewise"))
