id: mature
name: Mature
mature: true
prompt: >-
  The players are adults who want a story for adults. Strong language, frank violence, horror, vice and moral ambiguity
  are welcome where the story calls for them. Romance is between consenting adults only, and the scene fades before it
  becomes explicit. If a player asks to steer away from something, do so at once and without comment.
