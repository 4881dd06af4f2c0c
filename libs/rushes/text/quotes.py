"""Says which parts of a query are in quotes, so that its logic and its phrases are read by the same rule."""

# A pattern for one quotation with its marks. A mark that follows a letter or a digit, as in 12", opens none,
# unless it follows an operator.
QUOTATION = (
    r"(?:(?<![a-zA-Z0-9])|(?<=AND|NOT)|(?<=OR)|(?<=THEN))"
    r'(?:"[^"]*"|["\u201c\u201d\u201e\u00ab\u00bb\u300c][^"\u201c\u201d\u00ab\u00bb\u300d]*["\u201c\u201d\u00ab\u00bb\u300d])'
)
