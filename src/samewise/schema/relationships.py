"""The words for relationships, and how their shares are held."""

# A relationship's holder owns, directs or works for its subject.
OWNERSHIP, DIRECTORSHIP, EMPLOYMENT = "ownership", "directorship", "employment"
ROLES = {OWNERSHIP: "owner", DIRECTORSHIP: "director", EMPLOYMENT: "employer"}
# What an ownership gives its holder.
SHARES, VOTES, PROFITS, CONTROL, OTHER_INTEREST = "shares", "votes", "profits", "control", "other"

# Shares are percentages with a low and a high bound. "Over 25" has its bound this far inside.
OPEN_BOUND = 1e-7
ROUNDING = 0.1 + OPEN_BOUND  # by which stated figures may miss 100, or each other
ENDED = ""  # the end of a relationship that is over, nobody knows since when; before any date
DECIMALS = 6  # of a percentage in a result, which hides the mark of an open bound
