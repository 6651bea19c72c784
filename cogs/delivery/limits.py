"""Discord's limits. It documents the global one; the other rates are as bot authors report them."""

from datetime import timedelta

from cogs.delivery.rate_limiter import Limit

MESSAGE_LENGTH = 2000
THREAD_NAME_LENGTH = 100
WEBHOOK_NAME_LENGTH = 80
WEBHOOKS_PER_CHANNEL = 15
OLD_MESSAGE_AGE = timedelta(minutes=59)  # Discord's is an hour, and its clock may be ahead

# Calls with the bot's token count against the bot; calls to webhooks carry none, and count against its address.
BOT = Limit("all calls as the bot", 50, 1.02, reserve=30, spare=40)
ADDRESS = Limit("all calls to webhooks", 50, 1.02, reserve=30, spare=40)

POSTS = Limit("the bot's posts in a thread", 5, 5.05, reserve=1)
EDITS = Limit("the bot's edits in a thread", 5, 5.05, reserve=1, spare=2)
OLD_EDITS = Limit("edits of old messages in a thread", 3, 6.05, reserve=1, spare=1)
DELETIONS = Limit("the bot's deletions in a thread", 5, 1.05)
RENAMES = Limit("renames of a thread", 2, 605)
WEBHOOK = Limit("calls to a webhook, in all of its threads", 5, 2.03, reserve=3, spare=2)
# Reported as 30 a minute. Where that does not hold, counting would make the bot post as itself for no reason, and
# Discord does not hold these 429s against a bot. So nothing is counted here: it only pauses when Discord says so.
WEBHOOK_POSTS = Limit("posts by all of a channel's webhooks", 1, 0)
# Nor is anything counted here. It lets one thread wait out a 429 while its webhook serves the others.
WEBHOOK_CHANGES = Limit("edits and deletions by webhooks in a thread", 1000, 0)
