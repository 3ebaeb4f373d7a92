"""Addresses of every kind of page, for the workspace that is served."""

from urllib.parse import urlencode


def addresses(client, rows):
    found = client.post("/api/match/batch", {"records": rows[:300], "limit": 1})
    best = [own["matches"][0] for own in found if own["matches"]][:100]
    names = [match["name"] for match in best if match["name"]][:30]
    words = [*names, *(name.split()[0] for name in names[:10]), "a", "s m", "555", "1"]
    ids = [match["entity"] for match in best]
    return {
        "overview": ["/"],
        "review": ["/review", "/review/pairs", "/review?min_score=0.3&max_score=0.5&source=main"],
        "conflicts": ["/conflicts", "/conflicts?page=50", "/conflicts?show=held"],
        "leads": ["/leads"],
        "search": [f"/search?{urlencode({'q': text})}" for text in words],
        "entity": [f"/entity/{id_}" for id_ in ids],
        "log": [
            "/log",
            "/log?kind=all",
            "/log?kind=merged",
            "/log?who=nobody",
            f"/log?entity={ids[0]}",
        ],
        "API reference": ["/docs"],
    }
