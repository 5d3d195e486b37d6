"""From a user's files to one clean table. Nothing here fits a world, or imports the engine."""
