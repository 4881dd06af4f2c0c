"""Translates conditions into LanceDB's SQL, and clauses into its full-text queries."""

from collections.abc import Collection, Sequence
from typing import Any

from rushes.store.index.conditions import And, AnyAbove, Compare, Condition, In, IsNull, NotIn, Or
from rushes.text.keys import AnyOf, Clause

TRUE, FALSE = "true", "false"


def sql(condition: Condition, columns: Collection[str]) -> str:
    """Return the SQL for a condition on a table that has these columns.

    >>> sql(And([In("run_id", ["a"]), Or([Compare("end", ">", 2), Compare("new", ">", 0)])]), ["run_id", "end"])
    "(`run_id` IN ('a') AND `end` > 2.000000)"
    """
    match condition:
        case And(conditions):
            return _joined([sql(each, columns) for each in conditions], " AND ", neutral=TRUE)
        case Or(conditions):
            return _joined([sql(each, columns) for each in conditions], " OR ", neutral=FALSE)
        case IsNull(column):
            return f"`{column}` IS NULL" if column in columns else TRUE
        case In(column, values):
            return f"`{column}` IN ({', '.join(map(_literal, values))})" if values else FALSE
        case NotIn(column, values):
            return f"NOT {sql(In(column, values), columns)}"
        case Compare(column, operator, value):
            return f"`{column}` {operator} {_literal(value)}" if column in columns else FALSE
        case AnyAbove(column, value):
            return f"array_max(`{column}`) > {_literal(value)}"


def full_text_query(column: str, clauses: Sequence[Clause], terms: Collection[str]) -> Any:
    from lancedb import query

    any_term = _clause_query(column, AnyOf(frozenset(terms)))
    if not clauses:
        return any_term
    required = [(query.Occur.MUST, _clause_query(column, clause)) for clause in clauses]
    return query.BooleanQuery([*required, (query.Occur.SHOULD, any_term)] if terms else required)


def _clause_query(column: str, clause: Clause) -> Any:
    from lancedb import query

    if isinstance(clause, AnyOf):
        return query.MatchQuery(" ".join(sorted(clause.tokens)), column)
    return (query.PhraseQuery if clause[1:] else query.MatchQuery)(" ".join(clause), column)


def _joined(parts: list[str], operator: str, neutral: str) -> str:
    parts = [part for part in parts if part != neutral]
    if len(parts) > 1:
        return f"({operator.join(parts)})"
    return parts[0] if parts else neutral


def _literal(value: float | str) -> str:
    return "'{}'".format(value.replace("'", "''")) if isinstance(value, str) else f"{value:f}"
