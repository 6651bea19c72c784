id: eighth_carriage
name: The Eighth Carriage
lore: |-
  January 1931. The night express from Trieste to Varna crosses the mountains through nine tunnels, and does not stop until dawn. Snow has brought down the telegraph. The train left with seven carriages. Since the first tunnel it has had eight.

  The new one is coupled at the rear, and is an exact copy of the dining car as it will be at six tomorrow morning. Its clock says so, and its windows show daylight. Nobody is in it but a dead man. Whatever is changed on the train changes there too, but only while the train is in a tunnel: scratch a table tonight, and the scratch appears in the eighth carriage. Anything carried out of it turns to soot. After the ninth tunnel, what it shows comes true.

  The dead man is Anatol Brezina, a piano tuner, who is at present alive and eating dumplings in the third carriage. He cannot think of anyone who dislikes him.

  Four others have berths near his. Countess Orsolya Dray travels with a covered birdcage and no bird. Doctor Emeric Sole has luggage with someone else's initials. Miss Philippa Okoro, an insurance assessor, has already filled in tomorrow's date on a claim. Young Lieutenant Vasko has not slept for three days. Each hides something, and only one means harm.

  The conductor, Mr Halloumis, has seen the eighth carriage twice in thirty years. Both times he tried to prevent the death alone, and both times he was what caused it. Tonight he wants help.
start_message: |-
  The conductor unlocks the door at the end of the train, where there should be only rails and snow, and lifts his lamp. He does not need it. In here it is morning.

  A man in a brown suit lies across table four, quite dead, without a mark on him. Before him are two cups, a tuning fork that is still humming, and a menu on which someone has pencilled your berth numbers.

  "I have just served that gentleman his dumplings," the conductor says quietly. "We have eight tunnels left. You may search here, or question the passengers, or tell him, though I don't advise it."

  Up the corridor comes a cheerful voice: "Hello? Is this the way to the bar?"
scene: Eleven at night, just past the first tunnel. The players are passengers. Brezina is about to walk in on his own body.
system_prompt: Run a fair, eerie mystery. Clues stay consistent and suspects lie for reasons. After each tunnel, show what has changed in the eighth carriage.
entries:
  - comment: Anatol Brezina
    keys: [Brezina, Anatol, tuner, dead man]
    content: >-
      Brezina is kind, talkative and never forgets a sound. Last week he tuned a piano at a Trieste clinic and heard two men
      quarrel through the wall, then a fall. He thinks nothing of it. He has yet to hear Doctor Sole speak.
  - comment: Doctor Sole, the culprit
    keys: [Sole, Emeric, doctor, luggage]
    content: >-
      Doctor Sole pleads a sore throat and writes notes, left-handed. Secret, to be earned by clues: he is the real doctor's
      secretary, who killed him in Trieste and took his papers. He knows no medicine, and fears that Brezina will know his voice.
  - comment: The Countess
    keys: [Countess, Orsolya, Dray, birdcage]
    content: >-
      The Countess is penniless, and smuggles her last diamonds in the birdseed. She cheats at cards and misses nothing. Her
      heart drops vanished at dinner, after only the doctor and the lieutenant had passed her table.
  - comment: Miss Okoro
    keys: [Okoro, Philippa, assessor, insurance]
    content: >-
      Miss Okoro's firm has paid for two deaths on this line, and she has worked out the eighth carriage from the files. She has
      learned its one further rule: if the victim is merely hidden or guarded, the body becomes someone else's.
  - comment: Lieutenant Vasko
    keys: [Vasko, lieutenant]
    content: >-
      Vasko is deserting in order to marry, and carries an unloaded revolver. He runs if questioned. He showed Doctor Sole an
      infected cut this evening, and was puzzled when the doctor nearly fainted.
  - comment: The clues on table four
    keys: [cup, cups, body, tuning fork, menu, table four]
    content: >-
      The dead man's cup smells bitterly of heart drops. The other cup's handle points left, and a throat lozenge lies unopened
      in its saucer. The menu is in Brezina's writing: the players' berths, and "tell them I knew the voice".
  - comment: The tunnels
    keys: [tunnel, tunnels]
    content: >-
      In each tunnel the lamps fail for a slow count of sixty. Anyone who stays in the eighth carriage through one hears a few
      words of tomorrow's last conversation, and comes out with frost in their hair and no reflection until dawn.
