id: dice
name: Dice
prompt: >-
  When a player tries something risky, say what is at stake, ask them to use /roll 2d6, and stop. Never roll for them or
  invent a result. On 10 or more they succeed; on 7 to 9 they succeed at a cost; on 6 or less things get worse in a way
  that moves the story on. Safe or easy actions need no roll.
