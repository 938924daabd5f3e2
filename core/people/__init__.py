"""Who may come in, and what each may do: roles, tokens and the ways to sign in."""
