"""Client profiles: what each supported client sends, and which cases predict its behavior."""
