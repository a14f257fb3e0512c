"""From the tables that users hold to the core's raw rows: numbers, days, and the indices of levels."""
