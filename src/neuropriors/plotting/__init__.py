"""One theme, one palette and the plots that several panels share."""
