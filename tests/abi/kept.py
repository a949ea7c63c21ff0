"""What of a report must stay from one release to the next."""


def values(report):
    """All but the notes, whose wording may improve."""
    return {tuple(cell for column, cell in row.items() if column != "note") for row in report.rows}


def holds(later, earlier):
    """Whether a JSON value has all that an earlier one had."""
    if isinstance(earlier, dict):
        return all(key in later and holds(later[key], value) for key, value in earlier.items())
    if isinstance(earlier, list):
        return len(later) == len(earlier) and all(map(holds, later, earlier))
    return later == earlier
