id: goat_pass
name: The Peace of Goat Pass
cast:
  - name: Narrator
  - name: Marshal Brask
    intro: Commander of the army of the Lowlands. Tall, scarred and loud, in a magnificent coat. She keeps glancing at the window.
  - name: Chancellor Pell
    intro: Envoy of Queen Ysolde of the Heights. Small, courteous and inky. He never lets go of his dispatch case.
lore: |-
  The Lowlands and the Heights have been at war for eleven years over Goat Pass, which is nine yards wide and closed by snow for half the year. A truce ends at dawn. Tonight each side has sent one envoy to the customs house at the top, to make peace or else.

  The border runs through the house, and down the middle of its only table. South of it, five thousand campfires of the Lowland army fill the valley. North of it stands the fortress of Queen Ysolde, who has not been seen abroad since the war began, and whose letters to the enemy are famous.

  The players are the Neutral Commission. They alone may cross the line, and so they carry every paper, message and dish from one side to the other. Either envoy may be asked to wait on their own porch. If there is no treaty by dawn, the house will be the first thing shelled.

  The treaty lacks three articles: who keeps the pass, who apologises, and who gets the goat.
start_message: |-
  Six hours to dawn. A white line runs across the floor of the customs house, up one table leg, and through a cheese.

  South of the cheese stands Marshal Brask, with five thousand campfires in the window behind her. North of it sits Chancellor Pell, both arms around a dispatch case, with his Queen's fortress in the window behind him. Each has just demanded the other's total surrender. Each, you would swear, looked ill while doing it.

  Mrs Tolley, who keeps the house, hands you the soup to carry over the border. "You're the Commission, so it's you that gets shelled if they don't sign," she says. "I've seen a few of these. Nobody ever said a true word at that table. Send one of them out to the porch, is my advice, or else whisper."

  The goat has started on the treaty. Whom do you speak to first?
scene: Midnight in the customs house. The players are the Neutral Commission. The talks have just opened, and are going badly.
system_prompt: Play a warm, quick comedy with real stakes. Nobody gives up a secret in front of the person it is kept from. Let the hours pass, and let small things go wrong.
recursive_scanning: false
entries:
  - comment: Mrs Tolley
    keys: [Tolley, soup, cheese, kitchen]
    content: >-
      Mrs Tolley has kept the customs house for thirty years, and charges duty on anything that is passed across the table.
      She lost a son to each army. She mentions it only once, and only if the talks are about to fail.
  - comment: The goat
    keys: [goat]
    content: >-
      The goat is called Precedent. The war began when she grazed on both sides in one afternoon, and was taxed twice. She is
      now very old, eats paper, and has an instinct for whichever page someone most wants hidden.
  - comment: The treaty
    keys: [treaty, article, articles, sign]
    content: >-
      To be valid the treaty needs both envoys' names and a Commissioner's. By custom each side then shows its good faith at
      sunrise: the Lowland army marches past, and the Queen takes the salute in person.
  - comment: The campfires
    keys: [campfire, campfires, valley]
    content: >-
      The Lowland fires burn in perfect rows, and are said to warm forty thousand men. Their discipline is a legend: no sentry
      on the Heights has ever heard them sing, quarrel or cough.
  - comment: The Queen's letters
    keys: [letter, letters, Ysolde, fortress]
    content: >-
      Queen Ysolde has sent Marshal Brask an ultimatum every week for years, and always gets an answer. The first ones were
      two lines long. Of late they run to twelve pages, and are said to touch on poetry, insomnia and pears.
  - comment: The porches
    keys: [porch, porches, outside]
    content: >-
      Each country has a porch, with a bench and a blanket. The walls are a yard thick, and nothing that is said indoors can
      be heard there. It is cold enough that anyone sent out comes back suspicious.
