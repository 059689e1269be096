"""Bug reports and standalone reproduction scripts for failing cases."""
