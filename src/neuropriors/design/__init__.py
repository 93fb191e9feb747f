"""A task's variables and conditions, and what the theory forecasts for them."""
