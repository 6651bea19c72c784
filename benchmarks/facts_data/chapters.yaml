# Twelve short chapters, and the facts that were planted in them. A language model wrote both: the key is model-labelled.
# Each message is `speaker: text`. The speakers under `players` are played by people, and the other one by the bot.
# The wording of the prompts was tuned on the chapters that are not held out.

- name: ferry
  held_out: false
  players: [Wren]
  character: Oswin
  messages:
    - 'Wren: I come down the jetty in the rain, hood up, and knock on the ferry hut. "I need to cross tonight."'
    - 'Oswin: *I open the door a crack and look you over.* "Tonight, with the river like that? Twelve crowns, and you bail." *Behind me the kettle begins to rattle on the stove.*'
    - 'Wren: "I only have five." I count them into his palm. "You will get the other seven at Saltgate, I swear it. Keep my mother''s silver ring until then." I pull it off and hand it over.'
    - 'Oswin: *I bite one of the coins, drop the ring into my waistcoat and push off. Halfway across, a drifting trunk slams into the hull and throws you against the rowlock.* "Hold on, girl!"'
    - 'Wren: I hear my left wrist crack, and scream. It is broken. I bail with the other hand, and try not to be sick.'
    - 'Oswin: *I row in silence for a while.* "You may as well know why I cross in the dark. I deserted from the Duke''s army, nine years ago. Nobody in Saltgate knows, and nobody must." *The lamps of the far quay come out of the mist.*'
    - 'Wren: At Saltgate I wake my cousin Tilda and borrow from her. Then I walk back to the quay and pay him the seven crowns. "As promised."'
    - 'Oswin: *I count them twice, and give you back the ring.* "We are square. If you ever need the boat again, hang a green lantern on the quay and I will come."'
  facts:
    - Wren paid Oswin the seven crowns that she had promised.
    - Wren has the ring back.
    - Wren broke her wrist.
    - Oswin is a deserter.
    - Wren borrowed from Tilda.
    - A green lantern will bring Oswin.

- name: vault
  held_out: false
  players: [Brakka, Ilse]
  character: Narrator
  messages:
    - 'Narrator: The crypt under Saint Orrin''s smells of wet chalk. On the altar lie an iron key and a rolled map. Brother Anselm, who led you here, waits on the stairs and wrings his hands.'
    - 'Brakka: I grab the key. "Could be a dragon down here, for all we know," I say, and laugh at my own joke.'
    - 'Ilse: I take the map and tuck it into my boot. "Brother, we will bring you the abbot''s chalice before dawn. You have my word."'
    - 'Narrator: As the key leaves the altar, a dart flies out of the wall and buries itself in Brakka''s right shoulder. It is poisoned, and the arm goes numb. Beyond the altar, the chalice gleams in a niche beside a purse.'
    - 'Brakka: "Can''t turn a lock like this." I toss the key to Ilse, and pick up the purse with my good hand. How much is in it?'
    - 'Narrator: Forty gold pieces. Ilse catches the key and pockets it. Somewhere above you a bell strikes four, and dust sifts down from the vault.'
    - 'Ilse: I carry the chalice up the stairs and put it in Anselm''s hands. "Before dawn, as I said. Why are you shaking?"'
    - 'Narrator: Anselm clutches it and weeps. "Because I am the one who killed the abbot," he whispers. "Tell no one." Outside, the first carts are rolling to market.'
  facts:
    - Ilse has the key now.
    - Ilse has the map.
    - Ilse brought Anselm the chalice.
    - Brakka was wounded by a poisoned dart.
    - Brakka has a purse of forty gold pieces.
    - Anselm killed the abbot.

- name: faro
  held_out: false
  players: [Inés]
  character: Baltasar
  messages:
    - 'Inés: Subo los últimos peldaños del faro, empapada, y dejo la cesta en la mesa. «Vengo por el diario de mi padre.»'
    - 'Baltasar: *Aparto la vista de la lámpara y suspiro.* «Lo tengo yo, sí. Te lo daré cuando me ayudes a arreglar la lente. Te lo prometo.» *Fuera, el viento sacude los cristales.*'
    - 'Inés: Me remango y sujeto el aro de bronce. La lente resbala y me hace un corte profundo en la mano derecha. Aprieto los dientes y no la suelto hasta que encaja.'
    - 'Baltasar: *Te vendo la mano con mi pañuelo. Luego abro el arcón y te entrego el diario.* «Lo prometido es deuda. Es tuyo.»'
    - 'Inés: Lo guardo bajo el abrigo. A cambio le regalo mi brújula de latón. «¿Por qué lo has escondido tantos años?»'
    - 'Baltasar: *Hago girar la brújula entre los dedos.* «Porque yo apagué el faro la noche en que naufragó tu padre. Nadie en el pueblo lo sabe. Los contrabandistas me pagaron treinta duros.»'
    - 'Inés: Retrocedo hasta la puerta. Podría denunciarlo ahora mismo, pero no lo hago. «Dime quién te pagó.»'
    - 'Baltasar: «La capitana Urrutia. Su barco atraca el viernes en Puerto Ciego.» *Vuelvo a mirar el mar, y ya no digo nada más.*'
  facts:
    - Baltasar gave Inés her father's diary.
    - Inés cut her hand.
    - Baltasar has the compass now.
    - Baltasar put out the light on the night of the wreck.
    - Captain Urrutia paid him for it.
    - Urrutia's ship docks on Friday.

- name: station
  held_out: false
  players: [Juno]
  character: Kestrel
  messages:
    - 'Juno: I drop through the hatch into the repair bay and dust off my knees. "Tell me you can fix my ship."'
    - 'Kestrel: *I slide out from under a coolant pump, goggles on my forehead.* "I can fix anything. Get me a flux coil and I promise that the Magpie flies by morning. It will cost you three hundred credits."'
    - 'Juno: "Put it on my tab, I will pay next month." I crawl into the scrap chute to find a coil. I get one loose, but a live cable burns my right forearm badly on the way out.'
    - 'Kestrel: *I wince, take the coil and throw you a roll of gauze.* "Fine, you owe me. Here, take my red keycard too. It opens the infirmary on deck six, and you can keep it." *The radio plays an old waltz while I work.*'
    - 'Juno: I pocket the card and sit on a crate. I notice that she has not eaten or blinked for hours. "What are you, some kind of vampire?"'
    - 'Kestrel: *I put the wrench down slowly.* "No. I am an android. If station security found out they would scrap me, so keep it to yourself." *I go back to the engine, and just before the morning siren it roars into life.* "There. She flies."'
    - 'Juno: "Your secret is safe." I unbuckle my grandfather''s pistol and press it into her hands. "In case they come."'
    - 'Kestrel: *I lock the pistol in my toolbox, and wave as you climb the ramp.* "Try not to break her again."'
  facts:
    - Kestrel repaired Juno's ship, the Magpie.
    - Juno owes Kestrel three hundred credits.
    - Juno's forearm was burned.
    - Juno has the keycard.
    - Kestrel is an android.
    - Kestrel has the pistol now.

- name: manor
  held_out: false
  players: [Hale, Prudence]
  character: Narrator
  messages:
    - 'Narrator: Fog presses on the windows of Larch Hall. Mrs Dunmore, the housekeeper, shows you into the study, where the safe stands open. Her terrier has been missing since the burglary, and she can talk of little else.'
    - 'Hale: "We will find your dog, madam, I promise." I search the grate, and fish out a half-burnt letter. Perhaps the butler did it, I think. They usually have.'
    - 'Narrator: The letter is signed by Doctor Voss. From the cellar comes a faint whine. The stairs down are steep, and slick with moss.'
    - 'Prudence: "Give me that before you lose it." I take the letter from Hale and put it in my handbag. Then I let him go down first.'
    - 'Narrator: The third step gives way, and Hale lands at the bottom with a sprained ankle. The terrier licks his face. Beside it in the straw lies a cufflink with a blue stone.'
    - 'Hale: I pocket the cufflink, limp upstairs and hand the dog to Mrs Dunmore. "One terrier, as promised."'
    - 'Narrator: She sobs into its fur, then shuts the door. "You have been kind, so I will tell you what nobody knows. Young Lord Edmund is my son." The clock on the mantel whirs and strikes.'
    - 'Prudence: I pat her hand, and note it down. "We shall call on Doctor Voss at noon tomorrow."'
  facts:
    - Hale brought Mrs Dunmore her dog.
    - Prudence has the letter now.
    - Hale sprained his ankle.
    - Hale has the cufflink.
    - Edmund is Mrs Dunmore's son.
    - They mean to call on Doctor Voss at noon tomorrow.

- name: pass
  held_out: false
  players: [Jorin]
  character: Hedda
  messages:
    - 'Jorin: Ich stolpere aus dem Schneesturm in die Hütte und schlage die Tür hinter mir zu. „Ich muss morgen über den Pass.“'
    - 'Hedda: *Ich rühre weiter in der Suppe.* „Allein schaffst du das nie. Ich bringe dich bis zum Kloster Eisenfeld, versprochen. Dafür will ich zwanzig Taler.“'
    - 'Jorin: „Die bekommst du im Frühling, jetzt habe ich nichts.“ Ich gebe ihr meinen Dolch als Pfand und lege mich ans Feuer.'
    - 'Hedda: *Ich stecke den Dolch in meinen Gürtel. Im Morgengrauen brechen wir auf. An der Schlucht löst sich ein Stein und trifft dich an der Brust.* „Jorin! Sag etwas!“'
    - 'Jorin: Zwei Rippen sind gebrochen, jeder Atemzug sticht. Ich stehe trotzdem auf. „Warum kennst du diesen Weg so gut?“'
    - 'Hedda: *Ich schweige lange.* „Weil ich die Tochter des Räuberhauptmanns bin. Das darf im Tal niemand erfahren.“ *Über uns kreisen ein paar Dohlen, und der Himmel klart auf.*'
    - 'Jorin: Ich nicke nur. Am Abend sehe ich endlich die Mauern von Eisenfeld. „Du hast Wort gehalten.“'
    - 'Hedda: *Am Klostertor hänge ich dir mein Jagdhorn um.* „Behalte es. Den Dolch behalte ich, bis du zahlst.“ *Dann stapfe ich zurück in den Schnee.*'
  facts:
    - Hedda brought Jorin to the monastery of Eisenfeld.
    - Jorin owes Hedda twenty talers.
    - Hedda has Jorin's dagger.
    - Jorin broke two ribs.
    - Hedda is the robber chief's daughter.
    - Jorin has the hunting horn now.

- name: gulch
  held_out: true
  players: [Cass]
  character: Eldon
  messages:
    - 'Cass: I walk into the livery with my saddle over my shoulder and half the desert on my coat. "The Rudd brothers stole my mare. Folks say you can track."'
    - 'Eldon: *I lean on the pitchfork and spit.* "Folks say I wrestled a bear, too, and I never did. But you''ll have your mare back by sundown, and that''s a promise." *I take my spyglass off its nail and saddle two mules.*'
    - 'Cass: We follow the creek bed until I smell smoke. "Let me see that." I take the spyglass off him and crawl up the ridge for a look at their camp.'
    - 'Eldon: *A rifle cracks, and the bullet goes clean through your left calf.* "Stay down!" *I slip round through the mesquite, cut the picket line and come back leading your mare, with the sun still a hand above the hills.*'
    - 'Cass: I knot my bandana round the leg, cussing, and hug her neck. "One of them yelled Marshal when he saw you. What was that about?"'
    - 'Eldon: *I watch a buzzard turn over the rocks.* "I was a marshal once, till I hanged an innocent man. Nobody in town has heard that, and I''d thank you to leave it so."'
    - 'Cass: "They won''t hear it from me." I count eighteen dollars into his hat for the day''s work, and hold out the spyglass.'
    - 'Eldon: *I take the money, but push the glass back at you.* "Keep it, my eyes are going anyhow. And steer clear of Alkali Wells on Monday. The Rudds mean to rob the stage there." *I boost you into the saddle.*'
  facts:
    - Eldon got Cass's mare back.
    - Cass has the spyglass now.
    - Cass was shot in the calf.
    - Eldon once hanged an innocent man.
    - Cass paid Eldon eighteen dollars.
    - The Rudd brothers plan to rob the stage on Monday.

- name: motel
  held_out: true
  players: [Dev, Marcy]
  character: Narrator
  messages:
    - 'Narrator: The sign of the Blue Heron Motel buzzes over an empty lot. The night clerk, Mr Pruitt, slides a master key across the desk. "The music box in room nine has been playing for three days. I can''t go in there."'
    - 'Dev: I take the key and switch on my camcorder. "We''ll make it stop, man, I promise. Ten to one it''s raccoons."'
    - 'Marcy: "Raccoons. Winding a music box." I roll my eyes, wait for Dev to unlock the door, and go in first. What do I see?'
    - 'Narrator: Wet footprints cross the ceiling. The box is turning on the dresser. As Marcy reaches for it the mirror bursts, and a shard lays her forehead open. Blood runs into her eyes.'
    - 'Dev: "Nope, nope, hold this!" I shove the camcorder at Marcy, knock the box to the floor and stamp on it until it quits. Then I lock the room behind us and hang the key round my neck.'
    - 'Narrator: For the first time you can hear the crickets. Pruitt stands by the ice machine, grey in the face. "You did it. But she''ll find another way. I drowned my wife in that bathtub. Everyone thinks she moved to Tucson."'
    - 'Marcy: I zip the camcorder into my backpack and back away, very slowly. "Dev. Car. We''re going to see Father Okafor first thing in the morning."'
    - 'Narrator: The engine catches on the third try. Behind you the sign flickers out, one letter at a time, and a light comes on in room nine.'
  facts:
    - Dev stopped the music box.
    - Marcy has the camcorder now.
    - Dev has the master key.
    - Marcy's forehead was cut.
    - Pruitt drowned his wife.
    - They plan to see Father Okafor in the morning.

- name: encore
  held_out: true
  players: [Theo]
  character: Roxanne
  messages:
    - 'Theo: I burst into the diner just before closing, guitar case banging on the door. "My van died and I''m on at the Foxhole at eleven. Please tell me you drove today."'
    - 'Roxanne: *I finish wiping the counter and untie my apron.* "Breathe, rock star. I''ll get you there before eleven, cross my heart. Load your stuff." *The pie case hums, and somebody has left the ball game on.*'
    - 'Theo: I heave the amp into her trunk and the lid slams down on my thumb. Yep, that''s dislocated. "I''m fine," I squeak. "Also, uh, the club wants ninety bucks up front for the sound guy."'
    - 'Roxanne: *I sigh and peel ninety dollars off my tips.* "A loan. I want it back on payday." *I pull out into traffic. A hit by Velvet Moth comes on the radio, and I snap it off.*'
    - 'Theo: "Whoa. What, did you date the drummer or something?" She''s shivering, the heater is busted, so at the red light I put my leather jacket round her shoulders.'
    - 'Roxanne: "Never dated a drummer in my life." *I drum on the wheel.* "I''m Velvet Moth, okay? That''s me under the mask. Not even my sister knows." *I pull up at the Foxhole at ten to eleven.* "Told you I''d make it."'
    - 'Theo: I just stare at her for a second. "Okay. Wow. Not a word, I swear. Keep the jacket, it looks better on you. Are you coming in?"'
    - 'Roxanne: *I turn up the collar and shake my head.* "Too many cameras. But bring your demo to Larkspur Studio on Thursday, and I''ll meet you there." *A bus hisses past, and I ease out after it.*'
  facts:
    - Roxanne got Theo to the Foxhole in time.
    - Theo dislocated his thumb.
    - Theo owes Roxanne ninety dollars.
    - Roxanne has the leather jacket now.
    - Roxanne is Velvet Moth.
    - They are to meet at Larkspur Studio on Thursday.

- name: reef
  held_out: true
  players: [Nkechi, Gannet]
  character: Narrator
  messages:
    - 'Narrator: The Fair Petrel lies becalmed off the Widow''s Teeth, her sails hanging like washing. Captain Sorrel paces the deck. His cabin boy, Pip, went out to the old wreck at dawn and has not come back.'
    - 'Nkechi: "We''ll have him aboard before the tide turns, Captain. On my oath." I stick my cutlass through my sash and climb down into the jolly boat.'
    - 'Gannet: I take the oars. "Mermaids got him, mark my words. They like them skinny." When we reach the wreck I hop over the side and wade in.'
    - 'Narrator: Pip is perched on the stump of the mast, sunburnt and sulking. Something stirs in the flooded hold, and a moray sinks its teeth deep into Gannet''s thigh. Where it was coiled lies a little tin box.'
    - 'Nkechi: "Catch, and keep it, you need it more than I do!" I throw Gannet my cutlass. While he hacks at the thing I grab the box and get the boy into the boat. Anything inside?'
    - 'Narrator: Seven black pearls, which go into Nkechi''s pouch. The eel slides away. On the row back, Pip tugs at your sleeves. "I was hiding. I''m the Governor''s son, and I ran away. Not a soul on the ship knows."'
    - 'Gannet: "And I''m too busy bleeding to tell them." I lean on the cutlass like a cane and push him up the ladder. "Your boy, Captain, and the tide not turned yet."'
    - 'Narrator: Sorrel cuffs Pip, then hugs him. A breath of wind stirs the topsails at last. "Get that leg bound," he says. "We sail for Port Amity at moonrise."'
  facts:
    - Nkechi and Gannet brought Pip back to the ship.
    - Gannet has the cutlass now.
    - Gannet was bitten by a moray eel.
    - Nkechi has seven black pearls.
    - Pip is the Governor's son.
    - The ship is to sail for Port Amity at moonrise.

- name: glacier
  held_out: true
  players: [Sunniva]
  character: Mateo
  messages:
    - 'Sunniva: I cycle through the airlock of the relay tower and pull off my helmet. "Eight hours across the ice. I need to get a message to my brother on Mars, and the colony net is down."'
    - 'Mateo: *I take my boots off the console.* "The dish is frozen solid. Chip it free, and you have my word that your message goes out tonight." *Jupiter fills the window behind me, striped and enormous.*'
    - 'Sunniva: I hand him the data crystal, borrow his plasma torch and climb the mast. My glove heater dies halfway up. By the time the dish swings loose, three of my fingers are frostbitten.'
    - 'Mateo: *I sit you down with your hand in a bowl of warm water, slot the crystal and hit the switch. The board goes green.* "Sent, and Mars confirms." *I pop the crystal out and tuck it back into your chest pocket.*'
    - 'Sunniva: "Thank you." I give him his torch back with my good hand. "So what really killed the net? In the canteen they''re saying aliens."'
    - 'Mateo: *I clip the torch to my belt and do not laugh.* "No aliens. I sabotaged it myself, so the company couldn''t call in its strikebreakers. You are the only one I have told."'
    - 'Sunniva: I let that sink in while the pipes tick. "I never heard it. Listen, my suit won''t make it home. Can you spare any oxygen?"'
    - 'Mateo: *I hook up the hose and watch the needle climb.* "That''s two full tanks you owe me. No hurry." *Outside, a geyser throws glitter across the stars.*'
  facts:
    - Mateo sent Sunniva's message to her brother.
    - Sunniva's fingers were frostbitten.
    - Sunniva has the data crystal back.
    - Mateo has the plasma torch back.
    - Mateo sabotaged the colony net.
    - Sunniva owes Mateo two tanks of oxygen.

- name: orangerie
  held_out: true
  players: [Aliénor]
  character: Gaspard
  messages:
    - 'Aliénor: Je quitte le bal en douce et je rejoins le chambellan dans l''orangerie. « Mon frère part aux galères demain. Il me faut sa grâce, signée par la reine. »'
    - 'Gaspard: *Je cueille une feuille et la froisse entre mes doigts.* « Vous l''aurez avant minuit, je vous le jure. Mais ce sera deux cents louis. » *Au loin, les violons attaquent un menuet.*'
    - 'Aliénor: « Je vous paierai après les vendanges. » Je détache mon collier d''émeraudes et le lui laisse en gage. Puis je l''attends dans le noir, persuadée qu''il est allé chercher la garde.'
    - 'Gaspard: *Je reviens seul, à onze heures, et je vous remets la grâce signée.* « Chose promise. » *Soudain, un homme masqué surgit des orangers, vous plante son stylet dans l''épaule gauche et s''enfuit par la terrasse.*'
    - 'Aliénor: J''étouffe un cri et je glisse le papier dans mon corsage avant de le tacher. Ça saigne beaucoup. « C''est vous qu''il visait, n''est-ce pas ? Un mari jaloux ? »'
    - 'Gaspard: *Je presse ma cravate sur la plaie.* « Si seulement. J''espionne pour le roi d''Espagne depuis six ans. Personne à la cour ne doit l''apprendre. »'
    - 'Aliénor: « Je me tairai. » Je me relève en m''appuyant au mur. « Je porterai la grâce à la forteresse de Brévane dès l''aube. Et mon collier ? »'
    - 'Gaspard: *Je tapote ma poche.* « Il reste avec moi jusqu''au dernier louis, madame. » *Les premières fusées du feu d''artifice éclatent au-dessus du grand bassin.*'
  facts:
    - Gaspard got Aliénor the pardon for her brother.
    - Aliénor owes Gaspard two hundred louis.
    - Gaspard has the emerald necklace now.
    - Aliénor was stabbed in the shoulder.
    - Gaspard spies for the King of Spain.
    - Aliénor means to take the pardon to the fortress of Brévane at dawn.
