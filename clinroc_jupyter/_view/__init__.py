"""What a panel or a figure shows."""
