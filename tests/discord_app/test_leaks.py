"""Text stays with its audience, through every command. The benchmark does this at full size."""

import itertools

from tests.discord_app.markers import HEARD, KINDS, marked_channels, markers_shown
from tests.discord_app.scene import on_stage, seen


@on_stage
async def test_markers_show_where_they_should_and_nowhere_else(scene):
    channels = await marked_channels(scene)
    for name, channel in channels.items():
        shown = set()
        for kind, lure in [*zip(KINDS, itertools.cycle(HEARD)), *(("score", h) for h in HEARD)]:
            shown |= await markers_shown(scene, channel, kind, lure)
        assert shown == HEARD[name]
    assert "Channels: 1" in await scene.run("stats")


@on_stage
async def test_a_change_of_permissions_takes_effect_at_once(scene):
    other = scene.guild.create_text_channel("other")
    await scene.teach(channel=other)
    assert (await scene.run("complete", phrase="pizza")).startswith("pizza on")
    await scene.sim.set_overwrite(other, scene.ann, view_channel=False)
    assert "learned nothing" in await scene.run("complete", phrase="pizza")


@on_stage
async def test_nothing_crosses_servers(scene):
    await scene.teach()
    other = await scene.sim.create_guild("Other")
    member = other.add_member(scene.bob.user)
    channel = other.create_text_channel("general")
    assert "learned nothing" in await scene.run("generate", by=member, where=channel)


@on_stage
async def test_sharing_needs_a_confirmation_and_never_takes_an_age_restricted_channel(scene):
    channels = await marked_channels(scene)

    async def heard(name):
        return await markers_shown(scene, scene.general, "score", name)

    asked = await scene.set("share", channel=channels["staff"])
    assert not await heard("staff")
    await scene.admin.click(asked.response, label="Share")
    assert await heard("staff")
    await scene.set("share", channel=channels["staff"], on=False)
    assert not await heard("staff")
    assert "cannot be shared" in seen(await scene.set("share", channel=channels["adult"]))


@on_stage
async def test_an_admin_cannot_learn_or_share_a_channel_that_they_cannot_read(scene):
    other = scene.guild.create_text_channel("other")
    await scene.sim.set_overwrite(other, scene.admin, read_message_history=False)
    for command in ("train", "markov share"):
        assert "you can read" in await scene.run(command, by=scene.admin, channel=other)
    assert not scene.bot.servers[scene.guild.id].settings.learning
