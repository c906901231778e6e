"""`/train`: learning a channel's history or an attached file, with its progress shown."""

import asyncio
import time
from pathlib import Path

import discord
from discord import app_commands

from bot.chat.reports import counted
from bot.discord_app import formatting, notices
from bot.discord_app.audiences import audience_of
from bot.discord_app.commands import channels, status, uploads
from bot.discord_app.commands.request import Interaction, Request
from bot.discord_app.formatting import FIELD_CHARS, escaped
from bot.discord_app.jobs import Job
from bot.discord_app.places import Channel, Learnable
from markov import training
from markov.errors import InputError

MAX_FILE_BYTES = 100 * 1024**2

_SECONDS_BETWEEN_UPDATES = 3


@app_commands.command(description="Learn a channel's history and its new messages, or a file.")
@app_commands.default_permissions(manage_guild=True)
@app_commands.describe(
    channel=channels.CHANNEL,
    all_public=channels.ALL_PUBLIC,
    file="A chat export or text to learn instead. It is heard wherever the channel's text is.",
)
async def train(
    interaction: Interaction,
    channel: channels.ChannelOrCategory | None = None,
    all_public: bool = False,
    file: discord.Attachment | None = None,
) -> None:
    request = await Request.from_admin(interaction)
    request.check_can_learn()
    if request.server.settings.paused:
        raise InputError("I am paused. Run `/markov pause on:False` first.")
    if file is None:
        await _train_history(request, channels.chosen(request, channel, all_public))
    elif all_public or isinstance(channel, discord.CategoryChannel):
        raise InputError("A file gets the audience of one channel. Give one, or none for this one.")
    else:
        await _train_file(request, file, channel or request.channel)


@app_commands.command(description="Stop reading history. What was learned so far stays.")
async def cancel(interaction: Interaction) -> None:
    request = await Request.from_admin(interaction)
    stopped = await request.job.cancel()
    await request.say("I have stopped reading." if stopped else "I am not reading any history.")


async def _train_history(request: Request, picked: list[Learnable]) -> None:
    ids, news = await channels.start_learning(request, picked)
    feeds = await status.where_heard(request, list(map(str, ids)))
    next_update = 0.0
    announced = asyncio.Event()

    async def show(job: Job) -> bool:
        nonlocal next_update
        await announced.wait()  # Or the announcement could overwrite a report.
        if request.interaction.is_expired():
            return False
        if job.queue and time.monotonic() < next_update:
            return True
        next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES
        embed = formatting.embed("Training", f"{news}\n\n{status.job_report(request, job)}")
        embed.add_field(name="Where it is heard", value=formatting.joined(feeds, FIELD_CHARS))
        try:
            await request.say(embed=embed)
        except discord.HTTPException:
            return False
        return True

    try:
        # Stored first, so that a job that the admin has heard of outlasts a crash.
        await request.job.train(ids, request.channel.id, show)
        await request.say(embed=formatting.embed("Training", f"{news}\n\nStarting to read."))
    finally:
        announced.set()


async def _train_file(request: Request, file: discord.Attachment, channel: Channel) -> None:
    label = audience_of(channel)
    if file.size > MAX_FILE_BYTES:
        raise InputError(
            f"That file is over {MAX_FILE_BYTES >> 20} MiB. Zip it, or have whoever runs me use "
            "`markov train`."
        )
    if not request.can_read(label):
        raise InputError("You can only give a file to a channel whose history you can read.")
    server = request.server
    if server.uploading.locked():
        raise InputError("I am still learning another file. Try again when that is done.")
    async with server.uploading, uploads.downloaded(request.interaction.client, file) as path:
        # So that its text goes with the channel, even one that is deleted while the bot is away.
        await server.change(learned_before=server.settings.learned_before | {int(label)})
        report = await _learn_with_progress(request, path, label)

    lines = [_file_line(each, path) for each in report.files]
    skipped = "".join(f", {count:,} skipped ({why})" for why, count in report.skipped.items())
    summary = f"Learned {counted(report.learned, 'message')}; {report.duplicates:,} known{skipped}."
    if request.interaction.is_expired():
        await notices.post(request.channel, f"I have finished with the file. {summary}")
        return
    embed = formatting.embed("Training", f"{summary}\n\n{formatting.joined(lines, 3000)}")
    if report.learned or report.updated:
        heard = await status.where_heard(request, [label])
        heard.append("Messages that name a Discord channel keep that channel's audience instead.")
        embed.add_field(name="Where it is heard", value=formatting.joined(heard, FIELD_CHARS))
    await request.say(embed=embed)


async def _learn_with_progress(request: Request, path: Path, label: str) -> training.Report:
    progress = "Checking the file."

    def note(_: str, done: int, total: int | None) -> None:
        nonlocal progress
        progress = f"Learned {done:,} of {total:,} messages." if total else progress

    async def show() -> None:
        while not request.interaction.is_expired():
            await asyncio.sleep(_SECONDS_BETWEEN_UPDATES)
            await request.say(progress)

    showing = asyncio.create_task(show())
    try:
        return await training.train(request.server.brain, [path], audience=label, progress=note)
    finally:
        showing.cancel()
        await asyncio.gather(showing, return_exceptions=True)


def _file_line(report: training.FileReport, path: Path) -> str:
    learned = f"{report.name}: {report.format}, {counted(report.learned, 'message')}."
    line = uploads.without_folder(report.error or " ".join([learned, *report.notes]), path)
    return escaped(formatting.clipped(line, 500))
