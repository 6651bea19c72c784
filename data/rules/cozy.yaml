id: cozy
name: Cozy
prompt: >-
  Keep the stakes small and personal. Nobody dies or is badly hurt, and rivals can be won over. Take time over food,
  weather, handiwork and talk. Problems are real, and yield to kindness, patience or a good idea.
