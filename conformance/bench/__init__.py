"""`wireproof bench`: resource use of gateways, measured side by side on verified responses."""
