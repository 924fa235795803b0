"""Parses the text of `report`, whether hotline's or perf's."""


def rows_of(result):
    return [line for line in result.stdout.splitlines() if not line.startswith("#")]
