"""Reads what the programs in programs/placement print."""


def masks(outcome):
    """A list of (label, masks) a line. A mask is its only CPU, or a set of several."""
    assert outcome.status == 0, outcome

    def mask(word):
        cpus = {int(cpu) for cpu in word.split(",")}
        return cpus if len(cpus) > 1 else cpus.pop()

    lines = [line.split() for line in outcome.stdout.splitlines()]
    return [(label, [mask(word) for word in words]) for label, *words in lines]


def cpus_of(text):
    """The set that a list such as 0-2,5 names."""
    ranges = [item.split("-") for item in text.split(",")]
    return {cpu for ends in ranges for cpu in range(int(ends[0]), int(ends[-1]) + 1)}


def pages(outcome):
    """The number of pages by node."""
    assert outcome.status == 0, outcome
    return dict(map(int, line.split("=")) for line in outcome.stdout.split())


def warnings(audit):
    return {warning["kind"]: warning["text"] for warning in audit["warnings"]}
