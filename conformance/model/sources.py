"""Links to the specifications, SDK types and public reports that rules cite as their `source`."""
