"""What outlives one line: approvals, passes, and what each shell has been told."""
