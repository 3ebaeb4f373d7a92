"""What one request may ask of the server. Anything beyond is refused."""

MAX_BODY_BYTES = 10_000_000
MAX_BATCH = 10_000  # records to match or to store
MAX_BATCH_VALUES = 30_000  # each record counts once for every value of its longest list
MAX_PAGE = 1_000  # entries of a list
MAX_MATCHES = 500  # for one record
MAX_BATCH_MATCHES = 100_000  # records times their limit
MAX_TEXT = 2_000  # characters of a reference, a note or a search
MAX_WAITING_CHANGES = 100
MAX_NUMBER = 2**31 - 1  # of an event, a mutation or a place in a list
