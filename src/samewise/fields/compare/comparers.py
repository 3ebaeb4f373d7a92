"""The ways of comparing that a slot can choose from."""

EXACT = 0
WORDS = 1
FAMILY_NAME = 2  # as WORDS, and words may also sound alike
COMPANY = 3  # as WORDS, and words may also be abbreviated
FORENAMES = 4
CODE = 5
POSTCODE = 6
IDENTIFIER = 7
LEGAL_FORM = 8
DATE = 9
POINT = 10
NUMBERS = 11  # as WORDS, but two series of one length must be in the same order
