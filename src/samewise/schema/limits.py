"""Limits on input. Past the first six it is refused; past the others it is not compared."""

MAX_COLUMNS = 2_000
MAX_CELL_BYTES = 1_000_000
MAX_FILE_BYTES = 4 * 1024**3
MAX_JSON_DEPTH = 32
MAX_STORED_ID_BYTES = 1_000  # in a workspace, whose index holds them
MAX_QUERY_HEADERS = 300  # in the records of one lookup
MAX_VALUES_PER_FIELD = 50  # of one record
MAX_COMPARED_BYTES = 4_000  # of one cell
