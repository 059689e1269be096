"""Value types that every layer shares: prompts, scripts, answers, HTTP messages and errors."""
