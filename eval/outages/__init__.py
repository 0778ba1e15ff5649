"""Generated incidents whose cause lies outside the code. Synthetic, and model-labelled."""
