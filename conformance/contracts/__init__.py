"""The contracts, with one topic per file. A file whose name starts with "_" has only helpers."""
