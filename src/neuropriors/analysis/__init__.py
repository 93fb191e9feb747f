"""The forecast for a design, its power, a measurement, and the theory beside it."""
