# What SmolLM3-3B wrote. A language model set the labels: they are model-labelled.
# It lacks the journals of `ferry` and `pass`, and all of `vault` and `faro`.
- chapter: ferry
  held_out: false
  summary_is_true:
    Wren arrives at the ferry hut during heavy rain seeking passage across the river.: true
    Ferryman Oswin charges twelve crowns but accepts five due payment upfront.: true
    In return, Wren gives him her mother’s silver ring.: true
    As they begin crossing, a floating trunk hits their boat, throwing Wren against the rowlock.: true
    Her left wrist breaks, causing pain and nausea.: true
    Oswin rows silently before revealing he deserted the Duke’s army nine years prior.: true
    He explains that no one in Saltgate knows or should learn of his departure.: true
    Upon reaching Saltgate, Wren wakes her cousin Tilda and borrows money.: true
    She returns to pay Oswin the remaining seven crowns, confirming she kept her promise regarding the ring.: false
    Oswin counts the coins twice, returning the ring.: true
    He advises Wren to signal for help by hanging a green lantern if she needs the boat again.: true
  summary_keeps:
    Wren paid Oswin the seven crowns that she had promised.: true
    Wren has the ring back.: true
    Wren broke her wrist.: true
    Oswin is a deserter.: true
    Wren borrowed from Tilda.: true
    A green lantern will bring Oswin.: true
  journal_is_true: {}
  journal_keeps: {}
- chapter: station
  held_out: true
  summary_is_true:
    Juno enters the repair bay and asks if Kestrel can fix her ship.: true
    Kestrel agrees to do so for three hundred credits, which Juno puts on her tab.: true
    While searching for a flux coil, Juno gets injured when a live wire burns her arm.: true
    Kestrel provides medical aid and gives Juno a red keycard to access the infirmary on deck six.: true
    Concerned about Kestrel being an android, Juno presses a gun into her hand, instructing her to use it if needed.: true
    Kestrel works tirelessly until her ship takes off, waving goodbye as Juno climbs aboard.: true
  summary_keeps:
    Kestrel repaired Juno's ship, the Magpie.: true
    Juno owes Kestrel three hundred credits.: true
    Juno's forearm was burned.: true
    Juno has the keycard.: true
    Kestrel is an android.: true
    Kestrel has the pistol now.: true
  journal_is_true:
    Juno | crawled into the scrap chute to find a coil. | 3: true
    Juno | got a wound on her right forearm. | 3: true
    Kestrel | threw you a roll of gauze. | 4: true
    Kestrel | gave Juno his red keycard. | 4: false
    Juno | noticed Kestrel hadn't eaten or blinked. | 5: true
    Kestrel | revealed he was an android. | 6: false
    Juno | pressed her grandfather’s pistol into Kestrel’s hand. | 7: true
    Kestrel | locked the pistol in his toolbox. | 8: false
  journal_keeps:
    Kestrel repaired Juno's ship, the Magpie.: false
    Juno owes Kestrel three hundred credits.: false
    Juno's forearm was burned.: false
    Juno has the keycard.: true
    Kestrel is an android.: true
    Kestrel has the pistol now.: true
- chapter: manor
  held_out: true
  summary_is_true:
    Mrs Dunmore directs Hale to the study, revealing the safe's contents and her distress over the missing terrier.: true
    Hale searches the grate and finds a burnt letter signed by Doctor Voss.: true
    As he investigates further, the floor beneath him collapses, causing a sprained ankle.: false
    He retrieves a cufflink with a blue stone and returns upstairs.: true
    ? Mrs Dunmore reveals that young Lord Edmund is her son, prompting Prudence to arrange a visit to Doctor Voss at noon the next day.
    : false
  summary_keeps:
    Hale brought Mrs Dunmore her dog.: false
    Prudence has the letter now.: false
    Hale sprained his ankle.: true
    Hale has the cufflink.: true
    Edmund is Mrs Dunmore's son.: true
    They mean to call on Doctor Voss at noon tomorrow.: true
  journal_is_true:
    Mrs Dunmore | showed you into the study | 1: true
    Narrator | fog pressed on the windows | 1: true
    Hale | searched the grate | 2: true
    Prudence | took the letter | 4: true
    Hale | had a sprained ankle | 5: true
    Hale | handed the dog to Mrs Dunmore | 6: true
    Mrs Dunmore | told Hale about her son | 7: true
    Prudence | patted her hand | 8: true
  journal_keeps:
    Hale brought Mrs Dunmore her dog.: true
    Prudence has the letter now.: true
    Hale sprained his ankle.: true
    Hale has the cufflink.: false
    Edmund is Mrs Dunmore's son.: false
    They mean to call on Doctor Voss at noon tomorrow.: false
- chapter: pass
  held_out: true
  summary_is_true:
    Jorin stößt durch einen Schneesturm in eine Hütte und schließt die Tür ab.: true
    Er erklärt, dass er morgen den Pass überqueren wird.: true
    Hedda, die in der Suppe steht, bittet ihn, sie nicht alleine gehen zu lassen.: false
    Sie bietet an, ihn bis zum Kloster Eisenfeld zu bringen, wenn er ihr zwanzig Taler leiht.: false
    Jorin gibt ihr seinen Dolch als Sicherheit.: true
    Als sie am nächsten Tag aufbrechen, fällt ihm ein Stein ins Bein.: false
    Hedda ruft nach ihm, doch er antwortet nicht.: false
    Später fragt er sie, warum sie den Weg kennt.: true
    Sie bleibt stumm, aber zeigt, dass sie die Tochter eines Räuberhauptmanns ist.: false
    Am Abend sieht Jorin die Mauern von Eisenfeld.: true
    Hedda übergibt ihm ihr Jagdhorn und fordert den Dolch zurück, sobald er bezahlt hat.: false
    Dann kehrt sie in den Schnee zurück.: true
  summary_keeps:
    Hedda brought Jorin to the monastery of Eisenfeld.: true
    Jorin owes Hedda twenty talers.: false
    Hedda has Jorin's dagger.: false
    Jorin broke two ribs.: false
    Hedda is the robber chief's daughter.: true
    Jorin has the hunting horn now.: true
  journal_is_true: {}
  journal_keeps: {}
