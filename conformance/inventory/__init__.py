"""The fields of each protocol, from the vendors' SDK types, and the probes generated from them."""
