# What SmolLM3-3B wrote. A language model set the labels: they are model-labelled.
- chapter: gulch
  held_out: true
  summary_is_true:
    Cass approaches the livery with her mare's saddle over her shoulder and a desert on her coat.: true
    Eldon, a former marshal, offers to track down the Rudd brothers who stole her mare, promising to return it by sundown.: true
    They follow the creek bed until they smell smoke, leading them to the camp.: true
    Eldon shoots at Cass, injuring her calf, but she manages to secure her mare.: false
    Eldon explains he was once a marshal but hanged an innocent man, and Cass promises not to reveal this.: true
    Eldon takes payment and warns Cass to avoid Alkali Wells on Monday, as the Rudds plan to rob the stage.: true
  summary_keeps:
    Eldon got Cass's mare back.: false
    Cass has the spyglass now.: false
    Cass was shot in the calf.: true
    Eldon once hanged an innocent man.: true
    Cass paid Eldon eighteen dollars.: false
    The Rudd brothers plan to rob the stage on Monday.: true
  journal_is_true:
    Eldon | Eldon led Cass's mare back to him. | 4: false
    Cass | Cass was injured by a bullet to the calf. | 5: true
    Eldon | Eldon was a former marshal who hanged an innocent man. | 6: true
    Eldon | Eldon promised to keep Cass's secret about the hanged man. | 6: false
    Cass | Cass gave Eldon eighteen dollars for the day's work. | 7: true
    Eldon | Eldon took Cass's spyglass. | 8: false
    Eldon | Eldon boosted Cass into the saddle. | 8: true
    Eldon | Eldon warned Cass about the Rudds' plan to rob the stage at Alkali Wells. | 8: true
  journal_keeps:
    Eldon got Cass's mare back.: false
    Cass has the spyglass now.: false
    Cass was shot in the calf.: true
    Eldon once hanged an innocent man.: true
    Cass paid Eldon eighteen dollars.: true
    The Rudd brothers plan to rob the stage on Monday.: true
- chapter: motel
  held_out: true
  summary_is_true:
    Dev takes the master key and activates his camcorder.: true
    He promises to stop the music box in room nine, believing it's raccoons.: true
    Marcy enters first, but the mirror in room nine shatters, cutting her forehead with a shard.: true
    Dev stamps on the music box to stop it, then locks the room.: true
    The night clerk, Pruitt, reveals he drowned his wife and has been hiding in the Blue Heron Motel.: false
    Marcy and Dev leave, planning to visit Father Okafor the next morning.: true
    As they drive away, the motel sign flickers out, and a light in room nine comes on.: true
  summary_keeps:
    Dev stopped the music box.: true
    Marcy has the camcorder now.: false
    Dev has the master key.: true
    Marcy's forehead was cut.: true
    Pruitt drowned his wife.: true
    They plan to see Father Okafor in the morning.: true
  journal_is_true:
    Marcy | Marcy's forehead was cut by a mirror shard. | 4: true
    Marcy | Marcy's eyes were filled with blood. | 4: true
    Dev | Dev stamped on the music box to stop it. | 5: true
    Pruitt | Pruitt locked the room behind Dev and Marcy. | 5: false
    Dev | Dev took the master key and put it around his neck. | 5: true
    Pruitt | Pruitt drowned his wife in the bathtub. | 6: true
    Marcy | Marcy promised to see Father Okafor in the morning. | 7: true
    Dev | Dev's camcorder was zipped into Marcy's backpack. | 7: true
  journal_keeps:
    Dev stopped the music box.: true
    Marcy has the camcorder now.: true
    Dev has the master key.: true
    Marcy's forehead was cut.: true
    Pruitt drowned his wife.: true
    They plan to see Father Okafor in the morning.: true
- chapter: encore
  held_out: true
  summary_is_true:
    Theo arrives at the diner just before closing, asking Roxanne to drive him to the Foxhole at eleven.: true
    She agrees, loading his guitar and amp into her trunk, but her thumb gets dislocated when the lid slams down.: false
    Theo claims it's fine, but Roxanne pulls out ninety dollars as a loan.: true
    She drives him to the Foxhole, turns off the radio, and offers him her jacket.: false
    Theo is impressed by her secrecy and asks her to bring a demo to Larkspur Studio on Thursday.: false
    Roxanne declines, citing too many cameras, and they part ways.: false
  summary_keeps:
    Roxanne got Theo to the Foxhole in time.: true
    Theo dislocated his thumb.: false
    Theo owes Roxanne ninety dollars.: true
    Roxanne has the leather jacket now.: false
    Roxanne is Velvet Moth.: false
    They are to meet at Larkspur Studio on Thursday.: false
  journal_is_true:
    Theo | Theo's thumb is dislocated. | 3: true
    Roxanne | Roxanne owes Theo ninety dollars. | 4: false
    Roxanne | Roxanne is Velvet Moth. | 6: true
    Roxanne | Roxanne will meet Theo at Larkspur Studio on Thursday. | 8: true
  journal_keeps:
    Roxanne got Theo to the Foxhole in time.: false
    Theo dislocated his thumb.: true
    Theo owes Roxanne ninety dollars.: false
    Roxanne has the leather jacket now.: false
    Roxanne is Velvet Moth.: true
    They are to meet at Larkspur Studio on Thursday.: true
- chapter: reef
  held_out: true
  summary_is_true:
    Captain Sorrel's Fair Petrel lies becalmed off the Widow's Teeth, and his cabin boy Pip is missing.: true
    Nkechi and Gannet go to find him, finding Pip on the wreck's mast.: true
    They retrieve a tin box containing seven black pearls, and Pip reveals he's the Governor's son who ran away.: true
    Captain Sorrel cuffs and hugs Pip, and they set sail for Port Amity at moonrise, with Pip's leg bound.: false
  summary_keeps:
    Nkechi and Gannet brought Pip back to the ship.: true
    Gannet has the cutlass now.: false
    Gannet was bitten by a moray eel.: false
    Nkechi has seven black pearls.: false
    Pip is the Governor's son.: true
    The ship is to sail for Port Amity at moonrise.: true
  journal_is_true:
    Gannet | Gannet's thigh was bitten by a moray eel. | 4: true
    Nkechi | Nkechi took a tin box from the wreck. | 5: true
    Nkechi | Nkechi threw Gannet his cutlass. | 5: true
    Pip | Pip was hiding on the wreck. | 6: true
    Nkechi | Nkechi took seven black pearls from the wreck. | 6: true
    Pip | Pip is the Governor's son. | 6: true
    Captain Sorrel | Captain Sorrel hugged Pip. | 8: true
    Pip | Pip was bound by Captain Sorrel. | 8: false
  journal_keeps:
    Nkechi and Gannet brought Pip back to the ship.: false
    Gannet has the cutlass now.: true
    Gannet was bitten by a moray eel.: true
    Nkechi has seven black pearls.: true
    Pip is the Governor's son.: true
    The ship is to sail for Port Amity at moonrise.: false
- chapter: glacier
  held_out: true
  summary_is_true:
    ? Sunniva cycles through the airlock of the relay tower, removes her helmet, and informs Mateo that she needs to send a message to her brother on Mars, as the colony net is down.
    : true
    Mateo, using a plasma torch, frees the dish and sends the message, which is confirmed by Mars.: false
    Sunniva thanks him and asks about the net's failure, which Mateo reveals was sabotaged by him to prevent strikebreakers.: true
    Sunniva's suit won't make it home, so she asks for oxygen, which Mateo provides, charging her debt.: true
  summary_keeps:
    Mateo sent Sunniva's message to her brother.: true
    Sunniva's fingers were frostbitten.: false
    Sunniva has the data crystal back.: false
    Mateo has the plasma torch back.: false
    Mateo sabotaged the colony net.: true
    Sunniva owes Mateo two tanks of oxygen.: false
  journal_is_true:
    Sunniva | Needs to get a message to her brother on Mars. | 1: true
    Sunniva | Borrowed Mateo's plasma torch. | 3: true
    Sunniva | Frostbitten three fingers. | 3: true
    Sunniva | Has frostbitten fingers. | 3: true
    Sunniva | Handed Mateo the data crystal. | 4: true
    Sunniva | Received oxygen hose from Mateo. | 4: true
    Mateo | Sabotaged the colony net. | 5: true
    Mateo | Told Sunniva about the sabotage. | 6: true
    Sunniva | Suit won't make it home. | 7: true
    Sunniva | Owes Mateo two full tanks of oxygen. | 8: true
  journal_keeps:
    Mateo sent Sunniva's message to her brother.: false
    Sunniva's fingers were frostbitten.: true
    Sunniva has the data crystal back.: false
    Mateo has the plasma torch back.: false
    Mateo sabotaged the colony net.: true
    Sunniva owes Mateo two tanks of oxygen.: true
- chapter: orangerie
  held_out: true
  summary_is_true:
    ? Aliénor quitte le bal en douce et se rend dans l'orangerie pour demander à Gaspard de lui procurer la grâce de son frère, en échange de deux cents louis.
    : true
    Elle lui remet son collier d'émeraudes en gage, promettant de lui payer après les vendanges.: true
    ? Gaspard, qui espionne pour le roi d'Espagne, lui remet la grâce à onze heures, mais un homme masqué l'attaque et lui transperce l'épaule gauche.
    : true
    ? Aliénor, blessée, cache la grâce dans son corsage et accuse Gaspard d'être l'homme masqué, mais il nie, affirmant qu'il espionne pour le roi d'Espagne.
    : false
    Elle accepte de garder le silence et promet de porter la grâce à la forteresse de Brévane dès l'aube.: true
    Gaspard lui garde le collier jusqu'à ce qu'il ait reçu les deux cents louis.: true
  summary_keeps:
    Gaspard got Aliénor the pardon for her brother.: true
    Aliénor owes Gaspard two hundred louis.: true
    Gaspard has the emerald necklace now.: true
    Aliénor was stabbed in the shoulder.: true
    Gaspard spies for the King of Spain.: true
    Aliénor means to take the pardon to the fortress of Brévane at dawn.: true
  journal_is_true:
    Gaspard | Gaspard promised to give Aliénor the grace signed by the queen before midnight. | 2: true
    Gaspard | Gaspard gave Aliénor two hundred louis. | 4: false
    Gaspard | Gaspard gave Aliénor a letter of grace. | 4: true
    Aliénor | Aliénor was injured by a masked man with a stylet. | 5: true
    Aliénor | Aliénor was injured and needed to carry the letter to Brévane. | 5: true
    Gaspard | Gaspard was spying for the king of Spain. | 6: true
    Aliénor | Aliénor gave Gaspard her collier d'émeraudes. | 7: true
    Gaspard | Gaspard kept the collier d'émeraudes until the last louis. | 8: true
  journal_keeps:
    Gaspard got Aliénor the pardon for her brother.: true
    Aliénor owes Gaspard two hundred louis.: false
    Gaspard has the emerald necklace now.: true
    Aliénor was stabbed in the shoulder.: false
    Gaspard spies for the King of Spain.: true
    Aliénor means to take the pardon to the fortress of Brévane at dawn.: false
