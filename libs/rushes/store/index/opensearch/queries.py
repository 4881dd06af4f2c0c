"""Translates conditions, clauses and rankings into OpenSearch's query language. No typed text is ever parsed there."""

from collections.abc import Collection, Sequence

from rushes.store.index.conditions import And, AnyAbove, Compare, Condition, In, IsNull, NotIn, Or
from rushes.store.index.opensearch.cluster import Json
from rushes.store.index.tables import Ranking
from rushes.text.keys import AnyOf, Clause

_OPERATORS = {"<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
_MAX_ROUTED_RUNS = 20
_MAX_SCORED_TOKENS = 1000  # Each is a clause, and OpenSearch takes 1,024 in a query. Any more only filter.
_LOWEST_OF_HIGHEST = """
double lowest = Double.POSITIVE_INFINITY;
for (group in params.ranking) {
    double highest = 0;
    for (column in group) {
        if (doc.containsKey(column) && doc[column].size() > 0) { highest = Math.max(highest, doc[column].value); }
    }
    lowest = Math.min(lowest, highest);
}
return lowest;
"""


def filter_of(condition: Condition) -> Json:
    match condition:
        case And(conditions):
            filters = [each for each in map(filter_of, conditions) if "match_all" not in each]
            return {"bool": {"filter": filters}} if filters else {"match_all": {}}
        case Or(conditions):
            return {"bool": {"should": list(map(filter_of, conditions))}} if conditions else {"match_none": {}}
        case IsNull(column):
            return {"bool": {"must_not": {"exists": {"field": column}}}}
        case In(column, values):
            return {"terms": {column: list(values)}}
        case NotIn(column, values):
            return {"bool": {"must_not": filter_of(In(column, values))}}
        case Compare(column, operator, value):
            return {"range": {column: {_OPERATORS[operator]: value if isinstance(value, str) else round(value, 6)}}}
        case AnyAbove(column, value):
            return filter_of(Compare(column, ">", value))


def routing(condition: Condition) -> dict[str, str]:
    """Return the option that sends a search only to the shards that have its runs, if it names a few."""
    if isinstance(condition, In) and condition.column == "run_id" and 0 < len(condition.values) <= _MAX_ROUTED_RUNS:
        return {"routing": ",".join(condition.values)}
    if isinstance(condition, And):
        return next(filter(None, map(routing, condition.conditions)), {})
    return {}


def full_text_query(column: str, clauses: Sequence[Clause], terms: Collection[str], condition: Condition) -> Json:
    share = _MAX_SCORED_TOKENS // (len(clauses) + 1)
    any_term = _clause_query(column, AnyOf(frozenset(terms)), share)
    required = [_clause_query(column, clause, share) for clause in clauses]
    return {
        "bool": {"must": required or any_term, "should": any_term if required else [], "filter": filter_of(condition)}
    }


def highest_first(ranking: Ranking) -> Json:
    """Return the order of a ranking. With one column, OpenSearch skips the rows that cannot be among the best."""
    columns = [column for group in ranking for column in group]
    if len(columns) == 1:
        return {columns[0]: {"order": "desc", "unmapped_type": "float"}}
    script = {"source": _LOWEST_OF_HIGHEST, "params": {"ranking": [list(group) for group in ranking]}}
    return {"_script": {"type": "number", "order": "desc", "script": script}}


def _clause_query(column: str, clause: Clause, max_scored: int) -> Json:
    if not isinstance(clause, AnyOf):
        return {"match_phrase": {column: " ".join(clause)}}
    tokens = sorted(clause.tokens)
    return {"match": {column: " ".join(tokens)}} if len(tokens) <= max_scored else {"terms": {column: tokens}}
