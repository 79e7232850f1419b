"""Where images come from. A source offers one arrival at a time, so nothing queues in memory."""
