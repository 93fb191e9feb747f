"""Linear autoencoders that gradient descent trains, as a check of the range theorem."""
