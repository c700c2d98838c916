"""One method on cases against controls: its accuracy under two protocols, and its stability."""
