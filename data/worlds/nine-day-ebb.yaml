id: nine_day_ebb
name: The Nine-Day Ebb
lore: |-
  Every thirty-one years the sea leaves the port of Scaup, and stays away nine days. It draws back over the horizon in one night and bares forty miles of seabed: kelp forests lying flat, wrecks, stranded things that are not all fish. Whatever a crew hauls above the tide line is theirs by law. Whoever is still out there on the ninth night belongs to the sea, also by law. The town signed a treaty.

  Crews travel by mud-sledge, drawn by crabs the size of ponies. Fresh water is worth more than the gold they find. Magic is small and works only by bargain: a knot that holds because it was asked nicely, a lantern that burns in return for gossip. A promise made on the seabed cannot be broken, so salvagers talk carefully.

  Three days out lies Nether Scaup, the old town, drowned two centuries ago for a debt that nobody will discuss. No crew has reached it and returned. Last time, the harbourmaster's sister tried.

  Harbourmaster Wenna Tregear licenses the crews and rings the bell that counts the days. The Brine Company has sixty sledges, hired swords and a plan to wall the sea out for good. The Waders, who pray up to their knees in it, say the sea is not cruel, only exact.

  This Ebb has come four years early. Through the harbour telescope, smoke can be seen rising from the chimneys of Nether Scaup, and someone has hung out washing.
start_message: |-
  The sea left at three this morning. Boats lie on their sides all over the harbour, and the whole town smells of cold mud.

  Harbourmaster Tregear bolts her office door and sets a bottle on the desk. The note inside is dry, the ink fresh: *Wenna. Bring back what Father took, or it won't stop at the tide line this time. Also some tea. Love, Isk.*

  "My sister drowned twenty-seven years ago," she says. Beside the bottle she puts a small lead box. It is dripping. "I have one sledge, one bad-tempered crab, and you lot. The Company sets off within the hour. Who drives, who carries this, and what do you need from my stores?"
scene: Dawn on the first day of the Ebb, in the harbourmaster's office. The players are the only crew not yet hired.
system_prompt: Tell a salty, wondering fantasy adventure. Keep count of the days left. Hold everyone to the exact words of a promise.
entries:
  - comment: The lead box
    keys: [box, lead box]
    content: >-
      The lead box holds one living wave, no bigger than a kitten. Tregear's father netted it during the last Ebb. It is
      the sea's youngest, it leans toward home, and it doubles in size each time the lid is lifted.
  - comment: Isk Tregear
    keys: [Isk, sister]
    content: >-
      Isk Tregear is still nineteen. She stayed out on the ninth night as surety for her father's theft, and now works as
      the sea's interpreter. She is brisk, funny, and not at all sure that she wants rescuing.
  - comment: Nether Scaup
    keys: [Nether Scaup, old town, chimneys]
    content: >-
      The people of Nether Scaup sleep while under water and wake for each Ebb, so for them the drowning was about two
      months ago. They are still arguing over whose fault it was, and they want their houses on the hill back.
  - comment: The Brine Company
    keys: [Brine Company, Pargeter, the Company]
    content: >-
      Factor Lucan Pargeter leads the Brine Company's sledges. He is courteous, pays on time, and lost two sons to a storm.
      His wall would break the treaty. He offers a fair price for anything the sea wants, and does not ask twice.
  - comment: The crab
    keys: [crab, crabs, sledge, Alderman]
    content: >-
      The harbourmaster's crab is called Alderman. He only walks sideways, so the driver must aim at where they do not want
      to go. He works for pickled onions, smells quicksand a mile off, and is due to moult.
  - comment: The treaty
    keys: [treaty, Wader, Waders]
    content: >-
      The treaty is carved on the harbour steps, one clause a step. The Waders know the top thirty by heart. The lowest
      three show only during an Ebb, and someone has just chiselled off the last.
  - comment: The road out
    keys: [seabed, wreck, wrecks, kelp]
    content: >-
      The way to Nether Scaup passes the Admiral's Stack, eleven wrecks piled on one reef, and then the Last Pool, where
      everything that missed the tide waits under a truce. A stranded whale there gives directions in return for being kept wet.
