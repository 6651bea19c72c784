"""What the story has established about its people, places, things, promises and quests. All of it is pure."""
