"""Learning to find a lab's cells, and finding them with what was learnt."""
