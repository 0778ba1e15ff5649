"""Chat: mentions start work, replies steer it, and its results go back to the same thread."""
