"""Space and reward in entorhinal cortex (the range paper as published, Fig. 4)."""
