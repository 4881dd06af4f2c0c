"""Answers searches. Each goes one way, and `searcher.Searcher.search` is the place to start reading.

    request      query.SearchRequest
    query tree   parser.parse gives the plain values of `query`
    retrievers   planner.Planner gives each leaf one of `retrievers`, or of `words`
    fusion       `fusion` ranks words together with pictures, and `joins` answers AND, OR, NOT and THEN
    re-ranking   `marks` learns from a person's marks, `shaping` gives hits their ranges, and `ranking` orders them
    results      `results` applies `narrowing`, `grouping` and any order by date, and counts the `facets`
    page         `paging` cuts a page from the hits that no earlier page had, and holds the rest for the next

All that it reads comes through `backend`, and each read of a video takes a `SearchScope`.
"""
