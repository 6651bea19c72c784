# Six short chapters, and the facts that were planted in them. A language model wrote both: the key is model-labelled.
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
  held_out: true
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
  held_out: true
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
  held_out: true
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
