"""Generated incidents with a recovery in their logs, and accounts of them, true and false."""
