id: berth_nine
name: Overdue at Berth Nine
lore: |-
  The colony ship Reasonable Hope left Earth three centuries ago with twelve thousand people and no windows. Everyone aboard knows that landfall is ninety years away. In fact the ship arrived sixty-two years ago, and has been parked ever since at Berth Nine of the Concourse, an alien port the size of a moon. The engine noise is a recording.

  Life inside is snug and threadbare. There are fourteen decks, one orchard and four hundred ways to cook lentils. Jobs are inherited. Nothing is thrown away, and most things have been a different thing before. The Bridge has not opened its door in living memory; it sends down cheerful bulletins, signed by a captain who would now be a hundred and thirty. The ship's computer, Matron, cannot lie, and has become very good at changing the subject.

  Outside, two hundred species trade, queue and sue each other. Violence is almost unknown on the Concourse, because the paperwork is so dreadful. Money is time: prices are in hours of work owed. Translation is done by rented moths, which sit on the ear and sometimes improve on the original. Nobody there has met a human, officially, yet the market sells a suspiciously good lentil soup.

  An unclaimed vessel is towed into the local sun. A claimed one owes its parking fees. The only people who know any of this are the night shift of Hull Maintenance, Deck Fourteen, who have a tool cart, a master key and no authority whatever.
start_message: |-
  Ten past two on the night shift. The job sheet says *Airlock 6, knocking noise, probably pipes.*

  It is not pipes. Someone has slid a yellow slip under the outer door, from the side where there is supposed to be nothing for eleven light years. The print squirms, then settles into English: *FINAL NOTICE. This vessel has exceeded its free twenty minutes by 62 years. Towing at noon.*

  The gauge shows breathable air out there. The knock comes again, politely.

  "What a lot of you in one corridor!" says Matron from the ceiling. "Who would like to go and have cocoa, a long way from here?"

  The master key is on the cart. So is the telephone to the Bridge.
scene: Airlock 6, ten hours before the ship is towed. The players are the night maintenance shift. The door is still shut.
system_prompt: Tell a warm, deadpan science-fiction comedy with real stakes. Aliens are strange but reasonable. Let ingenious repairs and loopholes work.
entries:
  - comment: The warden at the door
    keys: [knock, knocking, airlock, warden]
    content: >-
      The one knocking is Warden Ulp, a stack of five soft discs that vote on what to say. Ulp has ticketed the ship every day
      for 62 years, has grown fond of it, and by three votes to two is willing to hint at loopholes.
  - comment: Matron
    keys: [Matron, computer]
    content: >-
      Matron was ordered never to bring up the arrival, and hates it. She must answer any yes-or-no question truthfully,
      and keeps leaving openings for one. She offers cocoa whenever someone is close to the truth.
  - comment: The Bridge
    keys: [Bridge, captain, telephone]
    content: >-
      Captain Adaeze Brandt went out to pay for parking 62 years ago, and ordered silence until her return. The Bridge now
      holds only her deputy's grandson Osric, aged fifteen, who writes the bulletins and is desperate for help.
  - comment: The queue
    keys: [queue, appeal, fees, fine print]
    content: >-
      Appeals go to Window Four, whose queue has its own villages and elections. Time runs slow near the front: Captain Brandt
      is third in line and thinks she has been gone since lunch. Her claim lapses if she steps out of it.
  - comment: The soup stall
    keys: [soup, market, stall]
    content: >-
      The soup stall belongs to Auntie Fen, officially recycled nine years ago, who found a loose panel behind the laundry.
      She passes for an alien by wearing a colander. She knows everyone, and is owed forty thousand hours.
  - comment: Translator moths
    keys: [moth, moths, translator]
    content: >-
      A translator moth costs an hour a day and eats a little of the wearer's collar. Moths love romance and, when bored,
      translate haggling as courtship. Whatever a moth says is legally binding.
  - comment: The engines
    keys: [engine, engines, reactor, orchard]
    content: >-
      The real engines are cold, and the orchard's roots have grown through them. They could fire once more, for eleven
      seconds, at the cost of every apple tree aboard. On the Concourse, a garden cannot legally be towed.
