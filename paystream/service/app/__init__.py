"""PayStream takes card payments for merchants."""
