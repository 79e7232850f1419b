"""Where images come from. A source offers arrivals as they are asked for, so nothing queues in memory."""
