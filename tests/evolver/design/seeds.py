"""Plain retrieval, and defects to plant in it."""

SOUND = {"encode": {"use": "trace"}, "store": {"use": "table"}, "retrieve": [{"use": "rank"}], "manage": []}

DEFECTS = {
    "ignores corrections": {"encode": {"use": "trace", "corrections": False}},
    "keeps only failures": {"encode": {"use": "trace", "outcomes": "failure", "corrections": False}},
    "keeps first steps": {"encode": {"use": "trace", "unit": "step", "stride": 10}},
    "tiny store": {"store": {"use": "table", "capacity": 4}},
    "floor too high": {"retrieve": [{"use": "rank", "floor": 0.95}]},
    "ignores the request": {"retrieve": [{"use": "all", "limit": 3}]},
    "ranks by recency": {"retrieve": [{"use": "rank", "dense": 0.05, "recency": 1, "half_life": 5}]},
    "serves no one": {"retrieve": [{"use": "rank", "when": "steps", "every": 10}]},
    "forgets quickly": {"manage": [{"use": "prune", "by": "age", "tasks": 6}]},
    "cuts to size": {"manage": [{"use": "prune", "by": "size", "cap": 3, "buffer": 0}]},
}


def planted(*defects):
    """The sound bank with these defects, each in a slot of its own."""
    return SOUND | {slot: component for defect in defects for slot, component in DEFECTS[defect].items()}
