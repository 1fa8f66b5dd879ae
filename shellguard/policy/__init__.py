"""From an impact to a decision: rules, the allowlist, injection text, the judge and the mode."""
