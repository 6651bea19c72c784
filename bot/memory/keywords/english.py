"""What Snowball does not know of English: the words whose forms change inside."""

# Each group is a word and its other forms. Forms that are also everyday words of their own (left, rose) are left out.
_GROUPS = """
    awake awoke awoken, beat beaten, become became, begin began begun, bend bent, bite bitten, bleed bled,
    blow blew blown, break broke broken, bring brought, build built, burn burnt, buy bought, catch caught,
    child children, choose chose chosen, cling clung, come came, creep crept, deal dealt, dig dug, draw drew drawn,
    dream dreamt, drink drank drunk, drive drove driven, dwarf dwarves, eat ate eaten, elf elves, fall fell fallen,
    feed fed, feel felt, fight fought, find found, flee fled, fling flung, fly flew flown, foot feet,
    forbid forbade forbidden, forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got gotten,
    give gave given, go went gone goes, goose geese, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
    keep kept, kneel knelt, knife knives, know knew known, lead led, leap leapt, learn learnt, lend lent, lose lost,
    make made, man men, mean meant, meet met, mouse mice, pay paid, ride rode ridden, run ran, say said, see saw seen,
    seek sought, sell sold, send sent, shake shook shaken, shine shone, shoot shot, show shown, sing sang sung,
    sink sank sunk, sit sat, slay slew slain, sleep slept, speak spoke spoken, spend spent, spin spun, stand stood,
    steal stole stolen, stick stuck, sting stung, strike struck, swear swore sworn, sweep swept, swim swam swum,
    swing swung, take took taken, teach taught, tear tore torn, tell told, thief thieves, think thought,
    throw threw thrown, tooth teeth, understand understood, wake woke woken, wear wore worn, weave wove woven,
    weep wept, wife wives, win won, wolf wolves, woman women, write wrote written
"""

BASE_FORMS = {form: group.split()[0] for group in _GROUPS.split(",") for form in group.split()}
