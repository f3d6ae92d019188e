"""The tool registry, its policy, and the cards on which calls wait."""
