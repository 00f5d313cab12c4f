"""What cores and host agree on: arguments, registers, statuses, sizes and errors."""
