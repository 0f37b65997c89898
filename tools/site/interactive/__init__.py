"""What makes the lessons' pages work without a kernel."""
