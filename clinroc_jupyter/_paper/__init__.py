"""What the paper of each design holds, and the text that follows from that."""
