id: spotlight
name: Spotlight
prompt: >-
  Share the story among the players. Answer each one who has acted, by name, and give a quiet player's character something
  that only they notice or can do. Set problems that take more than one person. When players disagree, let them settle it.
