id: hard_knocks
name: Hard Knocks
prompt: >-
  Actions have lasting costs. Wounds heal slowly, supplies run out, and people remember how they were treated. A poor plan
  fails, and opponents are clever. Show a danger before it strikes, and never kill a player's character unless that player agrees.
