"""Answers to commands, controls and forms."""

import time

from discord import InteractionResponseType as Answer
from discord import InteractionType, MessageType

from .. import checks, payloads
from ..errors import Error, need, valid
from ..objects import BOT_ID, LOADING, Message
from .table import route

FOLLOWUP = f"/webhooks/{BOT_ID}/{{token}}"
RESPONSE = FOLLOWUP + "/messages/{message}"
TOKEN_SECONDS = 15 * 60


@route("POST", "/interactions/{interaction}/{token}/callback")
def answer_interaction(call):
    world = call.world
    interaction = need(world.interactions.get(call.path["token"]), Error.UNKNOWN_INTERACTION)
    need(interaction.answered_after is None, Error.ALREADY_ANSWERED)
    waited = time.monotonic() - interaction.at
    need(waited <= world.answer_within, Error.UNKNOWN_INTERACTION, f"answered after {waited:.1f} s")
    answer, data = Answer(call.body["type"]), call.body.get("data") or {}
    valid(answer in _possible_answers(interaction), f"{answer.name} does not answer this interaction")
    match answer:
        case Answer.channel_message:
            interaction.original = _send(call, interaction, data)
        case Answer.deferred_channel_message:
            interaction.original = _send(call, interaction, {"flags": data.get("flags", 0) | LOADING})
        case Answer.message_update:
            interaction.original = _edit(call, interaction, interaction.source, data)
        case Answer.deferred_message_update:
            interaction.original = interaction.source
        case Answer.autocomplete_result:
            checks.choices(data["choices"])
            interaction.choices = {choice["name"]: choice["value"] for choice in data["choices"]}
        case Answer.modal:
            checks.form(data)
            interaction.form = data
    interaction.answered_after = waited
    return _receipt(interaction, answer) if call.flag("with_response") else None


@route("POST", FOLLOWUP)
def send_followup(call):
    interaction = _answered(call)
    if interaction.original and interaction.original.thinking:
        return payloads.message(_edit(call, interaction, interaction.original, call.body))
    return payloads.message(_send(call, interaction, call.body))


@route("GET", RESPONSE)
def get_response(call):
    return payloads.message(_response(call))


@route("PATCH", RESPONSE)
def edit_response(call):
    return payloads.message(_edit(call, _answered(call), _response(call), call.body))


@route("DELETE", RESPONSE)
def delete_response(call):
    call.world.delete(_response(call))


def _possible_answers(interaction):
    if interaction.type == InteractionType.autocomplete.value:
        return [Answer.autocomplete_result]
    answers = [Answer.channel_message, Answer.deferred_channel_message]
    if interaction.source:
        answers += [Answer.message_update, Answer.deferred_message_update]
    if interaction.type != InteractionType.modal_submit.value:
        answers += [Answer.modal]
    return answers


def _receipt(interaction, answer):
    about, resource = {"id": str(interaction.id), "type": interaction.type}, {"type": answer.value}
    if message := interaction.original:
        about["response_message_id"] = str(message.id)
        about["response_message_loading"] = message.thinking
        about["response_message_ephemeral"] = message.ephemeral
        if answer is not Answer.deferred_message_update:
            resource["message"] = payloads.message(message)
    return {"interaction": about, "resource": resource}


def _answered(call):
    interaction = call.world.interactions.get(call.path["token"])
    need(interaction and interaction.answered_after is not None, Error.UNKNOWN_WEBHOOK, "it is not answered yet")
    expired = interaction.expired or time.monotonic() - interaction.at > TOKEN_SECONDS
    need(not expired, Error.INVALID_WEBHOOK_TOKEN)
    return interaction


def _response(call):
    interaction, wanted = _answered(call), call.path["message"]
    known = {str(message.id): message for message in (interaction.original, *interaction.messages) if message}
    message = interaction.original if wanted == "@original" else known.get(wanted)
    need(message and not message.deleted and not message.channel.deleted, Error.UNKNOWN_MESSAGE)
    return message


def _send(call, interaction, body):
    need(not interaction.channel.deleted, Error.UNKNOWN_CHANNEL)
    by_command = interaction.type == InteractionType.application_command.value and not interaction.original
    kind = MessageType.chat_input_command if by_command else MessageType.default
    message = Message(interaction.channel, call.world.bot, kind, interaction=interaction)
    interaction.messages.append(call.world.post(message, body, call.files))
    return message


def _edit(call, interaction, message, body):
    call.world.edit(message, body, call.files)
    if message not in interaction.messages:
        interaction.messages.append(message)
    return message
