"""Input past these limits is refused."""

MAX_COLUMNS = 2_000
MAX_CELL_BYTES = 1_000_000
MAX_FILE_BYTES = 4 * 1024**3
MAX_JSON_DEPTH = 32
MAX_VALUES_PER_FIELD = 50  # of one record; more are kept in the output but not compared
