"""One small file of each of the other apps, in the shape that the app's own source writes."""

from PIL import Image

from tests.library.formats.files import V1, card, dumped, picture, zipped

ASKED, ANSWERED = "Is the lamp lit? <3", "Since dusk."
AT = "2023-06-19T14:20:00+00:00"


def discord_message(content, name, is_bot=False, **fields):
    author = {"id": "5", "name": name.lower(), "nickname": name, "isBot": is_bot, "roles": []}
    return {"id": "3", "type": "Default", "timestamp": AT, "content": content, "author": author, "embeds": []} | fields


def character_ai_message(text, name, is_human):
    return {"text": text, "src": {"is_human": is_human, "name": name}}


AGNAI_CHAT = {
    "name": "Exported",
    "greeting": "",
    "sampleChat": "",
    "scenario": "",
    "messages": [
        {"msg": ASKED, "userId": "anon", "handle": "Ada", "createdAt": AT},
        {"msg": ANSWERED, "characterId": "imported", "handle": "Maren", "ooc": False},
    ],
}
CHARACTER_AI_CHAT = {
    "histories": {
        "histories": [
            {"msgs": [character_ai_message("Shut the door.", "Maren", False)]},
            {"msgs": [character_ai_message(ASKED, "Ada", True), character_ai_message(ANSWERED, "Maren", False)]},
        ]
    }
}
DISCORD_LOG = {
    "guild": {"id": "1", "name": "Coast"},
    "channel": {"id": "2", "name": "lighthouse"},
    "messages": [discord_message(ASKED, "Ada"), discord_message(ANSWERED, "Maren", True, type="Reply")],
}
RISU_CHAT = {
    "type": "risuChat",
    "ver": 2,
    "data": {
        "name": "Chat 1",
        "note": "Rain.",
        "localLore": [],
        "message": [{"role": "user", "data": ASKED, "time": 1687184400000}, {"role": "char", "data": ANSWERED}],
    },
}
WEBUI_CHAT = {"internal": [[ASKED, ANSWERED]], "visible": [["Is the lamp lit? &lt;3", ANSWERED]], "metadata": {}}
CHATS = {
    "Agnai": AGNAI_CHAT,
    "Character.AI": CHARACTER_AI_CHAT,
    "DiscordChatExporter": DISCORD_LOG,
    "RisuAI": RISU_CHAT,
    "text-generation-webui": WEBUI_CHAT,
}

MARINARA = {"type": "marinara_character", "version": 1, "data": card(extensions={"backstory": "Born at sea."})}
SYSTEM_PROMPT = {"name": "Salty", "content": "Write like a logbook.", "post_history": "Note the wind."}
STORY_CARDS = [{"keys": "bell, chime", "value": "The bell is cracked.", "type": "item", "title": "Bell"}]

BACKYARD_FILES = {
    "manifest.json": {
        "schemaVersion": 1,
        "characters": ["characters/m/character.json"],
        "scenarios": ["scenarios/1.json", "scenarios/2.json"],
        "author": {"name": "Ada"},
    },
    "characters/m/character.json": {
        "name": "Maren",
        "displayName": "Maren of the Light",
        "persona": "{character} keeps the light for {User} and {{user}}.",
        "loreItems": [{"key": "bell, chime", "value": "The bell is cracked."}],
        "images": [{"path": "images/face.png", "label": ""}],
    },
    "scenarios/1.json": {
        "narrative": "A storm.",
        "formattingInstructions": "Be {character}.",
        "firstMessages": [{"characterID": "m", "text": "Shut the door, {user}."}],
        "exampleMessages": [{"characterID": "m", "text": "#{user}: Cold?\n#{character}: Always."}],
        "messages": [],
    },
    "scenarios/2.json": {
        "narrative": "A calm.",
        "firstMessages": [{"characterID": "m", "text": "Back again?"}],
        "messages": [{"type": "human", "text": "Yes."}],
    },
}
BACKYARD = zipped(
    {name: dumped(document) for name, document in BACKYARD_FILES.items()} | {"characters/m/images/face.png": picture()}
)


def webp_card(comment):
    """TavernAI keeps a card in the EXIF user comment."""
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9286] = b"ASCII\0\0\0" + comment
    return picture(format="WEBP", exif=exif)


WEBP_CARD = webp_card(",".join(map(str, dumped(V1))).encode())
