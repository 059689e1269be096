"""The config file and provider presets."""
