"""One tree describes an answer type, and every cell, key, log and reply is read by it."""
