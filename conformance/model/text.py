"""Text formatting for reports and error messages."""


def format_count(count: int, noun: str) -> str:
    """Format `count` followed by `noun`, pluralized unless `count` is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
